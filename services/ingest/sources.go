package ingest

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/sluice/sluice/internal/input"
	"github.com/sluice/sluice/internal/input/items"
	"github.com/sluice/sluice/internal/input/sheet"
	"github.com/sluice/sluice/internal/model"
	"github.com/sluice/sluice/internal/plan"
	"github.com/sluice/sluice/internal/store"
	"github.com/sluice/sluice/pkg/events"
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
	}
	if err != nil {
		return err
	}
	return t.Close()
}

// copyInput writes out what storeInput stored.
func (s *Service) copyInput(ctx context.Context, key string, to io.Writer) error {
	blob, err := s.Blobs.NewReader(ctx, key, nil)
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

// readRollback makes a row for each key that an import changed. The row's version
// is the one that the import wrote, so a key changed since is a conflict.
func (s *Service) readRollback(ctx context.Context, id string, t *plan.Table) error {
	parent, err := s.Store.Import(ctx, id)
	if err != nil {
		return err
	}
	number := 0
	var failure error
	err = s.published(ctx, parent, selection{}, func(c diff) bool {
		before := model.Item{Key: c.item.Key}
		if c.old != nil {
			before = c.old.Item
		}
		number++
		change := model.Restore(c.in.Name, &before)
		change.Origin.Line, change.Version = number, model.Some(c.item.Version)
		failure = t.Add(change)
		return failure == nil
	})
	if errors.Is(err, model.ErrBelowFloor) {
		return model.RefuseInput("below_floor",
			"retention has removed the values from before import %s, so it cannot be rolled back; import them from a file", id)
	}
	return errors.Join(err, failure)
}

func (s *Service) readPromotion(ctx context.Context, p events.Promotion, t *plan.Table) error {
	from, err := s.Store.Namespace(ctx, model.Name{App: p.App, Env: p.From})
	if err != nil {
		return err
	}
	t.SkipSecrets = true
	rows, secrets := 0, 0
	var failure error
	err = s.Store.Items(ctx, *from, "", func(item *model.PublishedItem) bool {
		if item.Secret {
			secrets++
			return true
		}
		rows++
		change := model.Restore(model.Name{App: p.App, Env: p.To}, &item.Item)
		change.Origin.Line = rows
		failure = t.Add(change)
		return failure == nil
	})
	if secrets > 0 {
		t.Warnings = append(t.Warnings, fmt.Sprintf("secrets are not promoted (%d left out); set them in %s yourself", secrets, p.To))
	}
	if err == nil && rows == 0 {
		return model.RefuseInput("no_rows", "%s has nothing to promote: secrets are left out", from.Name)
	}
	return errors.Join(err, failure)
}
