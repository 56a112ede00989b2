package ingest

import (
	"bytes"
	"context"
	"errors"
	"io"
	"os"

	"github.com/sluice/sluice/internal/input"
	"github.com/sluice/sluice/internal/input/items"
	"github.com/sluice/sluice/internal/input/sheet"
	"github.com/sluice/sluice/internal/plan"
	"github.com/sluice/sluice/internal/store"
)

// read loads and validates an import's rows, wherever they come from.
func (s *Service) read(ctx context.Context, imp *store.Import, t *plan.Table) (err error) {
	switch in := imp.Input; {
	case in.File != "":
		err = s.readFile(ctx, in.File, imp.FileName, t)
	case in.Items != "":
		err = s.readItems(ctx, in.Items, t)
	case in.UnappliedOf != "":
		err = s.readUnapplied(ctx, in.UnappliedOf, t)
	case in.RollbackOf != "":
		err = s.readRollback(ctx, in.RollbackOf, t)
	case in.Promotion != nil:
		err = s.readPromotion(ctx, *in.Promotion, t)
	case in.Restoration != nil:
		err = s.readRestoration(ctx, imp, *in.Restoration, t)
	case in.Replacement != "":
		err = s.readReplacement(ctx, imp, t)
	case in.Retirement != nil:
		err = s.readRetirement(ctx, imp, *in.Retirement, t)
	}
	if err != nil {
		return err
	}
	return t.Close()
}

// copyInput writes out what storeInput stored.
func (s *Service) copyInput(ctx context.Context, key string, to io.Writer) error {
	blob, err := s.Blobs.NewReader(ctx, key)
	if err != nil {
		return err
	}
	defer blob.Close()
	plain, _, err := s.Store.Keys().OpenStream(key, blob)
	if err == nil {
		_, err = io.Copy(to, plain)
	}
	return err
}

func (s *Service) readFile(ctx context.Context, key, fileName string, t *plan.Table) error {
	spool, err := os.CreateTemp(s.SpoolDir, "import-*")
	if err != nil {
		return err
	}
	defer os.Remove(spool.Name())
	if err := errors.Join(s.copyInput(ctx, key, spool), spool.Close()); err != nil {
		return err
	}
	o := t.Options
	result, err := input.Read(ctx, input.Upload{
		Path: spool.Name(), FileName: fileName, Format: o.Format, App: o.App, Env: o.Env, Profiles: input.SplitProfiles(o.Profiles),
		Options: sheet.Options{
			Sheet: o.Sheet, Encoding: o.Encoding, DefaultEncoding: s.Import.DefaultEncoding, TempDir: s.SpoolDir, Memory: t.Memory,
			Prune: o.Prune,
		},
		StoredKeys: func(ctx context.Context, variables []string) (map[string][]string, error) {
			return s.keysOfVariables(ctx, t, variables)
		},
	}, t.Add)
	t.Warnings, t.ConfigFiles = result.Warnings, result.ConfigFiles
	return err
}

func (s *Service) readItems(ctx context.Context, key string, t *plan.Table) (err error) {
	var data bytes.Buffer
	if err := s.copyInput(ctx, key, &data); err != nil {
		return err
	}
	defer t.Memory.Return(data.Cap())
	if err := t.Memory.Take(data.Cap()); err != nil {
		return err
	}
	t.Warnings, err = items.Read(data.Bytes(), t.Add)
	return err
}

func (s *Service) readUnapplied(ctx context.Context, id string, t *plan.Table) error {
	parent, err := s.Store.Import(ctx, id)
	if err != nil {
		return err
	}
	o, err := s.openOutcome(ctx, parent)
	if err != nil {
		return err
	}
	t.SkipSecrets = parent.Source() != nil
	return o.unapplied(ctx, func(g *plan.Group) error {
		secretAtSource, err := s.secretAtSource(ctx, parent, keysOf(g.Rows))
		if err != nil {
			return err
		}
		for i := range g.Rows {
			change := g.Rows[i].Change(g.Namespace.Name)
			// A stray was hidden only for want of a namespace to look in.
			change.FromSecret = (change.FromSecret && !isStray(g)) || secretAtSource[change.Key]
			if err := t.Add(change); err != nil {
				return err
			}
		}
		return nil
	})
}
