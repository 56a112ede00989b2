package ingest

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/ThreeDotsLabs/watermill/message"

	"github.com/sluice/sluice/internal/auth"
	"github.com/sluice/sluice/internal/blobs"
	"github.com/sluice/sluice/internal/bus"
	"github.com/sluice/sluice/internal/model"
	"github.com/sluice/sluice/internal/store"
	"github.com/sluice/sluice/pkg/events"
	"github.com/sluice/sluice/services/ingest/source"
)

// handleRequest accepts an import-requested event and does nothing more, so it is
// quick. A request that decodes always gets an import, if only a failed one.
func (s *Service) handleRequest(ctx context.Context, m *message.Message) error {
	event, err := events.Decode(m.Metadata, m.Payload)
	if err != nil {
		return bus.Undecodable(err)
	}
	onceKey := onceKeyOf(event)
	if _, err := s.Store.ImportByKey(ctx, onceKey...); !errors.Is(err, store.ErrNotFound) {
		return err
	}
	imp := importOf(event)
	sender := s.Principals.BySource(event.Source)
	if sender == nil {
		imp.SetError(auth.UnknownSource)
	} else {
		imp.Actor = sender.Actor()
		// Refusing would fail a burst that only needs time, and waiting would hold up the partition's other senders.
		if imp.Deferred, err = s.isFull(ctx, sender); err != nil {
			return err
		}
		err = s.readRequest(ctx, sender, event, imp)
	}
	refusal, refused := errors.AsType[*model.Refusal](err)
	if refused {
		imp.SetError(refusal.AsMessage())
	} else if err != nil {
		return err
	}
	recorded, err := s.Accept(ctx, imp, onceKey...)
	if refused && err == nil && recorded.ID == imp.ID {
		// The faults are left out, because they may quote the event.
		s.Audit.Refused(ctx, model.AuditRecord{Actor: imp.Actor, Ref: imp.ID, Detail: "import-requested: " + refusal.Message.Text})
	}
	return err
}

func onceKeyOf(event events.Envelope) []string { return []string{"event", event.Source, event.ID} }

func importOf(event events.Envelope) *model.Import {
	imp := NewImport(events.KindEvent, model.Actor{}, event.TraceParent, events.ImportOptions{})
	imp.Request = &events.Request{Source: event.Source, ID: event.ID}
	return imp
}

// request is the data of an import-requested event.
type request struct {
	events.ImportOptions
	Items json.RawMessage `json:"items"`
	File  string          `json:"file"`
}

// checkRequest returns an event's data, and gives imp its options. Its errors are refusals.
func (s *Service) checkRequest(sender *auth.Principal, event events.Envelope, imp *model.Import) (request request, err error) {
	if want := events.Type(events.TopicImportRequested); event.Type != want {
		return request, model.RefuseField("type", "must_be", "must be {want}", "want", want)
	}
	if !utf8.Valid(event.Data) {
		return request, model.RefuseField("data", "not_utf8.event", "is not UTF-8; set the producer's character set")
	}
	decoder := json.NewDecoder(bytes.NewReader(event.Data))
	decoder.DisallowUnknownFields() // a misspelt dryRun must not publish
	if err := decoder.Decode(&request); err != nil {
		cause := strings.TrimPrefix(err.Error(), "json: ")
		return request, model.RefuseField("data", "bad_event_data",
			"must be a JSON object with items or file, and the import options ({cause})", "cause", model.Cut(cause, 200))
	}
	faults := s.CheckOptions(request.ImportOptions)
	if len(faults) == 0 {
		imp.Options = request.ImportOptions
	}
	if hasItems := len(request.Items) > 0 && string(request.Items) != "null"; hasItems == (request.File != "") {
		faults = append(faults, model.Say("items_or_file", "must have either items or file").In("data"))
	}
	return request, errors.Join(model.InvalidRequest(faults...), NeedSomeWrite(sender))
}

// readRequest fills in imp from an event and stores its input. A *model.Refusal refuses the request.
func (s *Service) readRequest(ctx context.Context, sender *auth.Principal, event events.Envelope, imp *model.Import) error {
	request, err := s.checkRequest(sender, event, imp)
	if err != nil {
		return err
	}
	if request.File == "" {
		key, _, err := s.StoreInput(ctx, imp, bytes.NewReader(request.Items))
		if err == nil {
			imp.Input = source.Input(source.Items(key))
		}
		return err
	}
	file, err := s.openInbox(ctx, sender, request.File)
	if err != nil {
		return err
	}
	defer file.Close()
	imp.FileName = fmt.Sprintf("%.255s", request.File)
	key, _, err := s.StoreInput(ctx, imp, file)
	if err == nil {
		imp.Input = source.Input(source.File(key))
	}
	return err
}

// openInbox opens a file in a sender's own folder of the inbox. While nobody else can send, all of the inbox is theirs.
func (s *Service) openInbox(ctx context.Context, sender *auth.Principal, key string) (io.ReadCloser, error) {
	own := strings.ReplaceAll(sender.Name, "/", "%2F")
	folder, key := ".", strings.TrimPrefix(key, blobs.Inbox)
	first, rest, inFolder := strings.Cut(key, "/")
	hasSources := func(p *auth.Principal) bool { return p.Name != sender.Name && len(p.Sources) > 0 }
	switch {
	case inFolder && first == own:
		folder, key = own, rest
	case slices.ContainsFunc(s.Principals.All(), hasSources), inFolder && s.Principals.ByName(first) != nil:
		return nil, model.RefuseField("file", "not_in_inbox.folder",
			"must be in the sender's own folder; put it under inbox/{folder}/ in the blob store, and name it as {folder}/FILE",
			"folder", own)
	}
	file, err := s.Blobs.OpenInbox(ctx, folder, key)
	if errors.Is(err, blobs.ErrNotInInbox) {
		return nil, model.RefuseField("file", "not_in_inbox", "{cause}; put it under inbox/ in the blob store before sending the event",
			"cause", err)
	}
	return file, err
}
