package ingest

import (
	"context"
	"crypto/sha256"
	"fmt"
	"io"
	"slices"

	"github.com/google/uuid"

	"github.com/sluice/sluice/internal/auth"
	"github.com/sluice/sluice/internal/blobs"
	"github.com/sluice/sluice/internal/crash"
	"github.com/sluice/sluice/internal/input"
	"github.com/sluice/sluice/internal/input/sheet"
	"github.com/sluice/sluice/internal/input/text"
	"github.com/sluice/sluice/internal/model"
	"github.com/sluice/sluice/internal/plan"
	"github.com/sluice/sluice/internal/store"
	"github.com/sluice/sluice/pkg/events"
)

// Inputs above these sizes go straight to the large lane.
const (
	largeBytes = 1 << 20
	largeRows  = 20_000
)

var errTooLarge = model.RefuseRequest(model.TooLarge, "upload_too_large", "the file is over the limit of 256 MiB; split it")

func newImport(kind events.Kind, actor model.Actor, traceParent string, options events.ImportOptions) *store.Import {
	return &store.Import{ID: uuid.NewString(), Kind: kind, Actor: actor, Spec: store.Spec{Options: options, TraceParent: traceParent}}
}

// checkOptions lists what is wrong with an import's options.
func (s *Service) checkOptions(o events.ImportOptions) (faults []model.Fault) {
	add := func(field string, err error) {
		if err != nil {
			faults = append(faults, model.MessageOf(err).In(field))
		}
	}
	if !slices.Contains([]string{"", events.OnExistingOverwrite, events.OnExistingSkip, events.OnExistingFail}, o.OnExisting) {
		add("onExisting", model.Say("bad_on_existing", "must be overwrite, skip or fail"))
	}
	faults = append(faults, optionalNameFaults(o.App, o.Env)...)
	if len(o.Sheet) > 255 {
		add("sheet", model.Say("long_sheet_name", "is longer than any sheet's name"))
	}
	if o.Encoding != "" {
		add("encoding", text.CheckEncoding(fmt.Sprintf("%.64s", o.Encoding)))
	}
	add("format", input.CheckFormat(o.Format))
	if len(o.Profiles) > 255 {
		add("profiles", model.Say("long_profiles", "is longer than 255 bytes; list only the profiles that end a file's name"))
	}
	faults = append(faults, remarkFaults("reason", o.Reason)...)
	if o.CallbackURL != "" {
		add("callbackUrl", s.Callbacks.Check(o.CallbackURL))
	}
	return faults
}

// optionalNameFaults lists what is wrong with an app and an env that may each be left out.
func optionalNameFaults(app, env string) (faults []model.Fault) {
	if app != "" {
		faults = nameFaults("app", model.FieldApp, app)
	}
	if env != "" {
		faults = append(faults, nameFaults("env", model.FieldEnv, env)...)
	}
	return faults
}

func nameFaults(field string, kind model.Field, name string) (faults []model.Fault) {
	for _, f := range plan.CheckName(kind, model.Canonical(name)) {
		f.Field = field
		faults = append(faults, f)
	}
	return faults
}

// isFull reports whether a principal has as many imports under way as it may.
func (s *Service) isFull(ctx context.Context, p *auth.Principal) (bool, error) {
	queued, err := s.Store.Queued(ctx, p.Name, s.MaxQueued)
	return queued == s.MaxQueued, err
}

// checkRoom refuses a principal who may not have one more import under way.
func (s *Service) checkRoom(ctx context.Context, p *auth.Principal) error {
	full, err := s.isFull(ctx, p)
	if full {
		return model.RefuseRequest(model.TooMany, "too_many_imports",
			"%s already has %d imports under way; wait for some to finish, or raise limits.queued", p.Name, s.MaxQueued)
	}
	return err
}

// storeInput copies an import's input to the blob store, and returns a fingerprint of it and the options.
func (s *Service) storeInput(ctx context.Context, imp *store.Import, content io.Reader) (key, fingerprint string, err error) {
	key = blobs.Uploads + imp.ID
	hash := sha256.New()
	err = s.Blobs.Put(ctx, key, s.Store.Keys().SealStream(key, func(w io.Writer) error {
		n, err := io.CopyBuffer(io.MultiWriter(w, hash), io.LimitReader(content, sheet.MaxFileBytes+1), make([]byte, 64<<10))
		imp.Input.Large = n > largeBytes
		if n > sheet.MaxFileBytes {
			return errTooLarge
		}
		return err
	}))
	o := imp.Options
	fmt.Fprintf(hash, "%t %t %t %t %q", o.Partial, o.DryRun, o.Prune, o.Force,
		[]string{o.OnExisting, o.App, o.Env, o.Sheet, o.Encoding, o.CallbackURL})
	if o.Format != "" || o.Profiles != "" { // stored fingerprints of uploads that have neither must still match
		fmt.Fprintf(hash, " %q %q", o.Format, o.Profiles)
	}
	if o.Reason != "" {
		fmt.Fprintf(hash, " reason=%q", o.Reason)
	}
	return key, fmt.Sprintf("%x", hash.Sum(nil)), err
}

// accept records an import. If onceKey has been used, it returns the first import instead.
func (s *Service) accept(ctx context.Context, imp *store.Import, onceKey ...string) (*store.Import, error) {
	recorded, err := s.Store.Accept(ctx, imp, onceKey...)
	if err != nil {
		return nil, err
	}
	if recorded.ID != imp.ID {
		s.discardInput(ctx, imp)
		return recorded, nil
	}
	crash.At(crash.AfterAccept)
	s.logAccepted(imp)
	return recorded, nil
}

func (s *Service) logAccepted(imp *store.Import) {
	s.Log.Info("import accepted", "import", imp.ID, "kind", imp.Kind, "operator", imp.Actor.Name, "traceparent", imp.TraceParent)
}

// discardInput removes the upload of an import that was not recorded. Retention takes what it misses.
func (s *Service) discardInput(ctx context.Context, imp *store.Import) {
	_ = s.Blobs.Delete(ctx, blobs.Uploads+imp.ID)
}
