package source

import (
	"bytes"
	"context"
	"errors"
	"io"
	"maps"
	"os"

	"github.com/sluice/sluice/internal/auth"
	"github.com/sluice/sluice/internal/input"
	"github.com/sluice/sluice/internal/input/items"
	"github.com/sluice/sluice/internal/input/sheet"
	"github.com/sluice/sluice/internal/layers"
	"github.com/sluice/sluice/internal/model"
	"github.com/sluice/sluice/internal/render"
)

// copyInput writes out a blob that came with an import.
func (r *reading) copyInput(ctx context.Context, key string, to io.Writer) error {
	blob, err := r.Blobs.NewReader(ctx, key)
	if err != nil {
		return err
	}
	defer blob.Close()
	plain, _, err := r.Store.Keys().OpenStream(key, blob)
	if err == nil {
		_, err = io.Copy(to, plain)
	}
	return err
}

// File is the blob of a spreadsheet, a config file or an archive.
type File string

func (File) name() string { return "file" }

func (blob File) read(ctx context.Context, r *reading) error {
	spool, err := os.CreateTemp(r.SpoolDir, "import-*")
	if err != nil {
		return err
	}
	defer os.Remove(spool.Name())
	if err := errors.Join(r.copyInput(ctx, string(blob), spool), spool.Close()); err != nil {
		return err
	}
	o := r.table.Options
	result, err := input.Read(ctx, input.Upload{
		Path: spool.Name(), FileName: r.imp.FileName, Format: o.Format, App: o.App, Env: o.Env, Profiles: input.SplitProfiles(o.Profiles),
		Options: sheet.Options{
			Sheet: o.Sheet, Encoding: o.Encoding, DefaultEncoding: r.DefaultEncoding, TempDir: r.SpoolDir, Memory: r.table.Memory,
			Prune: o.Prune,
		},
		StoredKeys: r.keysOfVariables, Known: r.knownNames,
	}, r.table.Add)
	r.table.Warnings, r.table.ConfigFiles, r.table.Covers = result.Warnings, result.ConfigFiles, result.Covers
	if err != nil || !o.Prune {
		return err
	}
	return r.preparePruning(ctx, result.Protected)
}

// knownNames returns every namespace, with false for those that are retired.
func (r *reading) knownNames(ctx context.Context) (map[model.Name]bool, error) {
	var all []model.Namespace
	if err := r.Store.EachNamespace(ctx, "", func(ns model.Namespace) error { all = append(all, ns); return nil }); err != nil {
		return nil, err
	}
	retired, err := r.Store.Retired(ctx, all)
	known := make(map[model.Name]bool, len(all))
	for _, ns := range all {
		known[ns.Name] = !retired[ns.ID]
	}
	return known, err
}

// Items is the blob of an event's items.
type Items string

func (Items) name() string { return "items" }

func (blob Items) read(ctx context.Context, r *reading) (err error) {
	var data bytes.Buffer
	if err := r.copyInput(ctx, string(blob), &data); err != nil {
		return err
	}
	defer r.table.Memory.Return(data.Cap())
	if err := r.table.Memory.Take(data.Cap()); err != nil {
		return err
	}
	r.table.Warnings, err = items.Read(data.Bytes(), r.table.Add)
	return err
}

// keysOfVariables returns the stored keys that each variable of an env file is the name of. It looks in the layers
// under the import's namespace too, since POOL_SIZE above a lower layer's pool.size could not be rendered.
func (r *reading) keysOfVariables(ctx context.Context, variables []string) (map[string][]string, error) {
	wanted := make(map[string]bool, len(variables))
	for _, variable := range variables {
		wanted[variable] = true
	}
	includes, err := r.Store.Includes(ctx)
	if err != nil {
		return nil, err
	}
	keys := map[string][]string{}
	for _, layer := range layers.Of(model.Canonical(r.table.Options.App), model.Canonical(r.table.Options.Env)).Candidates(includes) {
		if !r.table.Operator.Can(auth.Read, layer.App, layer.Env) {
			continue
		}
		ns, err := r.Store.Latest(ctx, layer)
		if err != nil {
			return nil, err
		} else if ns.Revision == 0 {
			continue
		}
		inLayer := map[string][]string{}
		err = r.Store.Items(ctx, ns, "", func(item *model.PublishedItem) bool {
			if name := render.VariableName(item.Key, item.Form.Name()); wanted[name] && item.Form != model.FormFile {
				inLayer[name] = append(inLayer[name], item.Key)
			}
			return true
		})
		if err != nil {
			return nil, err
		}
		maps.Copy(keys, inLayer)
	}
	return keys, nil
}
