package ingest

import (
	"context"
	"crypto/sha256"
	"fmt"
	"io"
	"strings"

	"github.com/google/uuid"

	"github.com/sluice/sluice/internal/auth"
	"github.com/sluice/sluice/internal/blobs"
	"github.com/sluice/sluice/internal/crash"
	"github.com/sluice/sluice/internal/input/sheet"
	"github.com/sluice/sluice/internal/model"
	"github.com/sluice/sluice/pkg/events"
)

// Inputs above these sizes go straight to the large lane.
const (
	largeBytes = 1 << 20
	LargeRows  = 20_000
)

// ErrTooLarge refuses an input for its size.
var ErrTooLarge = model.Refuse(events.CodeTooLarge, "upload_too_large", "the file is over the limit of 256 MiB; split it")

// NewImport starts the record of an import.
func NewImport(kind events.Kind, actor model.Actor, traceParent string, options events.ImportOptions) *model.Import {
	options.Reason = strings.TrimSpace(options.Reason)
	return &model.Import{ID: uuid.NewString(), Kind: kind, Actor: actor, Spec: model.Spec{Options: options, TraceParent: traceParent}}
}

// isFull reports whether a principal has as many imports under way as it may.
func (s *Service) isFull(ctx context.Context, p *auth.Principal) (bool, error) {
	queued, err := s.Store.Queued(ctx, p.Name, s.MaxQueued)
	return queued == s.MaxQueued, err
}

// CheckRoom refuses a principal who may not have one more import under way.
func (s *Service) CheckRoom(ctx context.Context, p *auth.Principal) error {
	full, err := s.isFull(ctx, p)
	if full {
		return model.Refuse(events.CodeTooMany, "too_many_imports",
			"{who} already has {limit} imports under way; wait for some to finish, or raise limits.queued",
			"who", p.Name, "limit", s.MaxQueued)
	}
	return err
}

// StoreInput copies an import's input to the blob store, and returns a fingerprint of it and the options.
func (s *Service) StoreInput(ctx context.Context, imp *model.Import, content io.Reader) (key, fingerprint string, err error) {
	key = blobs.Uploads + imp.ID
	hash := sha256.New()
	err = s.Blobs.Put(ctx, key, s.Store.Keys().SealStream(key, func(w io.Writer) error {
		n, err := io.CopyBuffer(io.MultiWriter(w, hash), io.LimitReader(content, sheet.MaxFileBytes+1), make([]byte, 64<<10))
		imp.Large = n > largeBytes
		if n > sheet.MaxFileBytes {
			return ErrTooLarge
		}
		return err
	}))
	o := imp.Options
	fmt.Fprintf(hash, "%t %t %t %t %q", o.Partial, o.DryRun, o.Prune, o.Force,
		[]string{o.OnExisting, o.App, o.Env, o.Sheet, o.Encoding, o.CallbackURL})
	if o.Format != "" || o.Profiles != "" { // stored fingerprints of uploads that have neither must still match
		fmt.Fprintf(hash, " %q %q", o.Format, o.Profiles)
	}
	if o.Set != "" {
		fmt.Fprintf(hash, " set=%q", o.Set)
	}
	if o.Reason != "" {
		fmt.Fprintf(hash, " reason=%q", o.Reason)
	}
	if o.Release != (events.Release{}) {
		fmt.Fprintf(hash, " release=%q", o.Release)
	}
	return key, fmt.Sprintf("%x", hash.Sum(nil)), err
}

// Accept records an import. If onceKey has been used, it returns the first import instead.
func (s *Service) Accept(ctx context.Context, imp *model.Import, onceKey ...string) (*model.Import, error) {
	recorded, err := s.Store.Accept(ctx, imp, onceKey...)
	if err != nil {
		return nil, err
	}
	if recorded.ID != imp.ID {
		s.DiscardInput(ctx, imp)
		return recorded, nil
	}
	crash.At(crash.AfterAccept)
	s.logAccepted(imp)
	return recorded, nil
}

func (s *Service) logAccepted(imp *model.Import) {
	s.Log.Info("import accepted", "import", imp.ID, "kind", imp.Kind, "operator", imp.Actor.Name, "traceparent", imp.TraceParent)
}

// DiscardInput removes the upload of an import that was not recorded. Retention takes what it misses.
func (s *Service) DiscardInput(ctx context.Context, imp *model.Import) {
	_ = s.Blobs.Delete(ctx, blobs.Uploads+imp.ID)
}

// NeedSomeWrite refuses a principal who may change nothing.
func NeedSomeWrite(p *auth.Principal) error {
	if p.CanSomewhere(auth.Propose) {
		return nil
	}
	return model.Refuse(events.CodeForbidden, "no_grant.write", "{who} has no write grant; ask an administrator for one", "who", p.Name)
}
