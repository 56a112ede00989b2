package nacos

import (
	"context"
	"crypto/md5"
	"fmt"
	"io"
	"path"
	"slices"
	"strings"

	"github.com/sluice/sluice/internal/httpapi"
	"github.com/sluice/sluice/internal/layers"
	"github.com/sluice/sluice/internal/model"
	"github.com/sluice/sluice/internal/render"
	"github.com/sluice/sluice/services/reader"
)

// document is a data id's content. With no text, it is not found.
type document struct {
	text, md5 string
	// kind is what Nacos calls its type.
	kind string
	// from is the namespace that it is made of, or would be.
	from  model.Namespace
	stale bool
}

// get returns a document, and notes that the caller runs it.
func (a *Adapter) get(ctx context.Context, c reader.Caller, asked config, withText bool) (document, error) {
	if err := asked.check(); err != nil {
		return document{}, err
	}
	d, err := a.load(ctx, c, asked.id(), withText)
	if err == nil && !d.stale {
		a.runs(c, d.from)
	}
	return d, err
}

func (a *Adapter) runs(c reader.Caller, ns model.Namespace) {
	if ns.Exists() {
		a.reader.Runs(reader.Read{Caller: c, Stack: layers.Of(ns.App, ns.Env)}, []model.Namespace{ns})
	}
}

// load makes a document, with or without its text. A hash can test a guess at a secret, so it needs the same grants.
func (a *Adapter) load(ctx context.Context, c reader.Caller, id layers.DataID, withText bool) (document, error) {
	q := reader.Read{Caller: c, Stack: id.Stack()}
	v, err := a.reader.Resolve(ctx, q)
	if err != nil {
		return document{}, httpapi.Audited(err, model.AuditRecord{Name: q.Name()})
	}
	defer v.Close()
	// An application asks for data ids that do not exist, and must be able to start during an outage.
	v.Remember()
	d := document{from: v.Chosen[0], stale: v.Stale}
	if len(v.Layers) == 0 {
		return d, nil
	}
	stack, variant := v.Layers, fmt.Sprintf("nacos %s %t", id.Type, withText)
	var answer strings.Builder
	err = v.Send(ctx, reader.Reply{Variant: variant, Write: func(ctx context.Context, w io.Writer) error {
		text, kind, err := contentOf(ctx, stack, id)
		if err != nil || text == "" {
			return err
		}
		fmt.Fprintf(w, "%x %s\n", md5.Sum([]byte(text)), kind)
		if withText {
			_, err = io.WriteString(w, text)
		}
		return err
	}}, reader.Output{Begin: func(int, bool) io.Writer { return &answer }})
	head, text, _ := strings.Cut(answer.String(), "\n")
	d.md5, d.kind, _ = strings.Cut(head, " ")
	d.text = text
	return d, err
}

// contentOf renders the keys of a data id that is YAML or properties. Any other is its whole file.
func contentOf(ctx context.Context, stack []*reader.Snapshot, id layers.DataID) (text, kind string, err error) {
	if kind = id.Type; kind == "" {
		if whole, err := stack[0].Lookup(ctx, model.DocumentKey); err != nil {
			return "", "", err
		} else if whole != nil {
			return whole.Value, kindOfWhole(stack[0].App), nil
		}
		marked, err := stack[0].Lookup(ctx, layers.NacosTypeKey)
		if marked == nil || (marked.Value != string(render.YAML) && marked.Value != string(render.Properties)) {
			return "", "", err
		}
		kind = marked.Value
	}
	items, err := reader.Collect(ctx, stack)
	if err != nil || !slices.ContainsFunc(items, render.IsFlat) {
		return "", "", err
	}
	var rendered strings.Builder
	err = render.WriteNested(&rendered, render.Format(kind), items)
	return rendered.String(), kind, err
}

func kindOfWhole(name string) string {
	if ending := strings.TrimPrefix(path.Ext(name), "."); slices.Contains([]string{"json", "xml", "html", "toml"}, ending) {
		return ending
	}
	return "text"
}
