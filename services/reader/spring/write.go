package spring

import (
	"context"
	"io"

	"github.com/sluice/sluice/internal/model"
)

// Layers are those of a request's layers that exist. A later one wins. Both
// methods that visit go in key order, and stop when visit returns false.
type Layers interface {
	Names() []model.Name
	// Items visits one layer, by its place in Names.
	Items(ctx context.Context, layer int, visit func(key, value string) bool) error
	// Merge visits each key's winning value.
	Merge(ctx context.Context, visit func(layer int, key, value string) bool) error
}

// Write writes the reply. If it returns an error, what it wrote may be incomplete.
func (r Request) Write(ctx context.Context, w io.Writer, layers Layers) error {
	switch r.Form {
	case Properties:
		return writeProperties(ctx, w, layers)
	case YAML:
		return writeYAML(ctx, w, layers)
	case JSON:
		return writeJSON(ctx, w, layers)
	}
	return r.writeEnvironment(ctx, w, layers)
}
