package spring

import (
	"context"

	"github.com/sluice/sluice/internal/input/bundle/reading"
	"github.com/sluice/sluice/internal/model"
)

// Apart is files that an application loads one by one, as it does Nacos's. Their places say nothing of their apps and envs.
type Apart struct {
	documents []document
	names     *naming
}

// ParseApart reads such files, and also returns the paths of those that hold no keys.
func ParseApart(ctx context.Context, files []File, r *reading.Reading) (a Apart, empty []string, err error) {
	if a.documents, empty, err = parse(ctx, files, false, r); err == nil {
		a.names, err = newNaming(ctx, files, a.documents, r.Options)
	}
	return a, empty, err
}

// Split returns the app and the profile that a file's stem names, as far as the other files and the stored names tell.
func (a Apart) Split(stem string) (app, profile string) { return a.names.split(stem) }

// Exists reports whether Sluice has a namespace, even a retired one.
func (a Apart) Exists(name model.Name) bool {
	_, exists := a.names.stored[name]
	return exists
}

// Emit yields the keys. place says where those of a file go that are for a profile, which is empty if they are for all that load it.
func (a Apart) Emit(ctx context.Context, place func(f *File, profile string) (layer model.Name, wanted bool), r *reading.Reading) error {
	sources, err := stack(a.documents, func(f *File) (string, string) { return a.Split(f.Stem) }, func(s *source) (model.Name, bool) {
		if s.named {
			return place(s.file, "")
		}
		return place(s.file, s.profile)
	}, r)
	if err != nil {
		return err
	}
	if err := settle(ctx, sources, false, r); err != nil {
		return err
	}
	return emitAll(sources, r)
}
