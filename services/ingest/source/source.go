// Package source turns an import's input into rows. Each kind of import has a Source, and gets previews, grants,
// approvals and undo from the pipeline that reads it.
//
// A source may be read many times, in any process. It writes nothing but audit records.
package source

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"strings"

	"github.com/sluice/sluice/internal/audit"
	"github.com/sluice/sluice/internal/auth"
	"github.com/sluice/sluice/internal/blobs"
	"github.com/sluice/sluice/internal/model"
	"github.com/sluice/sluice/internal/plan"
	"github.com/sluice/sluice/internal/store"
	"github.com/sluice/sluice/services/ingest/outcome"
)

// Source is where an import's rows come from. It is stored as JSON in the import's record.
type Source interface {
	// name is its key in a model.Input, and never changes.
	name() string
	// read adds its rows to the table.
	read(context.Context, *reading) error
}

var decoders = []func(model.Input) Source{
	decode[File], decode[Items], decode[Unapplied], decode[Rollback],
	decode[Promotion], decode[Restoration], decode[Replacement], decode[Retirement], decode[ListEdit],
}

func decode[S Source](in model.Input) Source {
	var s S
	if json.Unmarshal(in[s.name()], &s) != nil {
		return nil
	}
	return s
}

// Input returns a source as it is stored.
func Input(s Source) model.Input {
	text, _ := json.Marshal(s) // it has only strings, numbers and booleans
	return model.Input{s.name(): text}
}

// Of returns the source that an input names, or nil if it names none.
func Of(in model.Input) (found Source) {
	for _, decode := range decoders {
		if found = decode(in); found != nil {
			break
		}
	}
	if key, ok := found.(Unapplied); ok && strings.HasPrefix(string(key), blobs.Plans) {
		return HeldEdit(key)
	}
	return found
}

// Reader is what sources read from.
type Reader struct {
	Store                     *store.Store
	Blobs                     *blobs.Store
	Audit                     *audit.Log
	Outcomes                  outcome.Reader
	SpoolDir, DefaultEncoding string
}

// reading is one import's rows on their way into a table.
type reading struct {
	Reader
	imp   *model.Import
	table *plan.Table
}

// Read adds an import's rows to a table, and closes it.
func (r Reader) Read(ctx context.Context, imp *model.Import, table *plan.Table) error {
	s := Of(imp.Input)
	if s == nil {
		return model.RefuseInput("no_stored_rows", "its request was refused before any rows were stored, so send a new one")
	}
	read := s.read
	if readsHeldRows(imp) {
		read = readHeld
	}
	table.IgnoreVersions = imp.Held != nil && imp.Held.Counts.Failed == 0
	if err := read(ctx, &reading{r, imp, table}); err != nil {
		return err
	}
	if err := r.noteLaterChanges(ctx, imp, table); err != nil {
		return err
	}
	return table.Close()
}

// A restoration, a replacement and a retirement find their own namespaces. One that their operator
// may not read is not there for them. One that they may read and not change refuses the whole import.

func (r *reading) needWritable(ctx context.Context, name model.Name) error {
	if r.table.Operator.Can(auth.Propose, name.App, name.Env) {
		return nil
	}
	r.Audit.Unwritable(ctx, r.imp, name)
	return &model.Refusal{Faults: []model.Fault{{
		Code: "not_writable", Params: []string{"namespace", name.String()},
		Message: fmt.Sprintf("this would change %s, where %s has no write grant; choose fewer apps or envs, or ask for the grant",
			name, r.imp.Actor.Name),
	}}}
}

// include makes a namespace one of an import's, at the revision from which its rows are about to be made.
func (r *reading) include(ctx context.Context, ns model.Namespace) error {
	if err := r.needWritable(ctx, ns.Name); err != nil {
		return err
	}
	return r.table.Pin(ns)
}

// decodeRequest reads a request that is kept in a blob, because it may hold secrets.
func (r *reading) decodeRequest(ctx context.Context, blob string, into any) error {
	var request bytes.Buffer
	if err := r.copyInput(ctx, blob, &request); err != nil {
		return err
	}
	return json.Unmarshal(request.Bytes(), into)
}
