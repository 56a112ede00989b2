package reading

import (
	"context"

	"github.com/sluice/sluice/internal/input/sheet"
	"github.com/sluice/sluice/internal/model"
)

// Options says how to read an input.
type Options struct {
	// Format is one of package bundle's. FileName is the name that the sender gave the file.
	Format, FileName string
	// App and Env are the import's options. Each format says what they do to its own names.
	App, Env string
	// Encoding is what the person said the text is in. DefaultEncoding is the site's, for text that is not UTF-8.
	Encoding, DefaultEncoding string
	// Profiles are the endings of file names that are envs.
	Profiles []string
	// Known returns the namespaces that Sluice has, with false for those that are retired. It may be nil.
	Known func(ctx context.Context) (map[model.Name]bool, error)
	// Memory is charged for what reading holds, which is returned at the end. It may be nil.
	Memory *model.Allowance
}

// Reading is one input that is being read. Its App and Env are canonical.
type Reading struct {
	Options
	notes
	// Protected are the namespaces that something skipped may be for, and that are not to be pruned.
	// An empty env stands for all of an app's.
	Protected map[model.Name]bool

	each    func(*model.Change) error
	changes int
	held    int

	parsedKeys, parsedBytes int
}

// New starts on an input.
func New(opts Options, wording map[Note]Wording, each func(*model.Change) error) *Reading {
	opts.App, opts.Env = model.Canonical(opts.App), model.Canonical(opts.Env)
	empty := notes{wording: wording, lists: map[Note]*model.Sample{}, mappings: model.Sample{Most: maxMappings}}
	return &Reading{Options: opts, notes: empty, Protected: map[model.Name]bool{}, each: each}
}

// Wants reports whether a namespace agrees with the options.
func (r *Reading) Wants(name model.Name) bool {
	return (r.App == "" || r.App == name.App) && (r.Env == "" || r.Env == name.Env)
}

// Emit hands a change over.
func (r *Reading) Emit(change *model.Change) error {
	r.changes++
	if r.changes > model.MaxRows {
		return sheet.Limits{Rows: model.MaxRows}.TooManyRows()
	}
	return r.each(change)
}

// Hold charges for memory that is kept until the input is read.
func (r *Reading) Hold(bytes int) error {
	r.held += bytes
	return r.Memory.Take(bytes)
}

// Close returns the memory that was held.
func (r *Reading) Close() { r.Memory.Return(r.held) }

// Finish refuses an input that had nothing to import. The refusal repeats the warnings, which say why.
func (r *Reading) Finish() error {
	if r.changes > 0 {
		return nil
	}
	const refusal = "there is no key to import; check the file, --format, --app and --env"
	reasons := r.Warnings()
	if len(reasons) == 0 {
		return model.RefuseInput("no_keys", refusal)
	}
	return model.RefuseInput("no_keys.explained", refusal+"; {reasons}", "reasons", model.Join("; ", reasons[:min(len(reasons), 3)]...))
}
