package apollo

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"io"
	"path"
	"slices"
	"strings"

	"github.com/sluice/sluice/internal/httpapi"
	"github.com/sluice/sluice/internal/layers"
	"github.com/sluice/sluice/internal/model"
	"github.com/sluice/sluice/internal/render"
	"github.com/sluice/sluice/pkg/events"
	"github.com/sluice/sluice/services/reader"
	"github.com/sluice/sluice/services/reader/internal/httpreply"
)

const (
	jsonType = "application/json;charset=UTF-8"
	textType = "text/plain; charset=utf-8"
)

type configInput struct {
	Caller
	AppID      string `path:"appId"`
	Cluster    string `path:"cluster"`
	Namespace  string `path:"namespace"`
	ReleaseKey string `query:"releaseKey"`
}

// A form is one way to answer with a namespace.
type form func(*reader.View, *configInput) reader.Reply

func (a Adapter) config(as form) func(context.Context, *httpapi.Call, *configInput) (*httpapi.Written, error) {
	return func(ctx context.Context, call *httpapi.Call, in *configInput) (*httpapi.Written, error) {
		q := in.read(call, in.stackOf(in.AppID, in.Cluster, in.Namespace))
		q.Unchanged = func(found []model.Namespace) bool { return releaseKey(found) == in.ReleaseKey }
		v, err := a.Reader.Resolve(ctx, q)
		if err != nil {
			return nil, httpapi.Audited(err, model.AuditRecord{Name: q.Name()})
		}
		defer v.Close()
		if !v.Exists() {
			return nil, model.Refuse(events.CodeNotFound, "no_namespace.apollo",
				"nothing has been published in {namespace} or the layers beneath it", "namespace", model.Cut(q.Name(), 200))
		}
		// A release key does not say which of two is later, and a stale answer must not take a client back.
		// Nor may it be told that nothing is new: one that has just been notified would skip that change for good.
		if v.Stale && in.ReleaseKey != "" && !q.Unchanged(v.Namespaces) {
			return nil, model.Refuse(events.CodeUnavailable, "stale_release",
				"the database is out of reach, and this server cannot tell whether it has a later release; try again")
		}
		a.Reader.Runs(q, v.Chosen)
		if q.Unchanged(v.Namespaces) {
			return httpreply.NotModified(call, v, "")
		}
		return httpreply.Send(call, v, as(v, in), "")
	}
}

// releaseKey is made of names and revisions, never of values.
func releaseKey(found []model.Namespace) string {
	hash := sha256.New()
	for _, layer := range found {
		fmt.Fprintf(hash, "%q %q %d%s\n", layer.App, layer.Env, layer.Revision, layer.Overlay.Held)
	}
	return fmt.Sprintf("%x", hash.Sum(nil)[:16])
}

type config struct {
	AppID          string          `json:"appId"`
	Cluster        string          `json:"cluster"`
	NamespaceName  string          `json:"namespaceName"`
	Configurations json.RawMessage `json:"configurations"`
	ReleaseKey     string          `json:"releaseKey"`
}

func asConfig(v *reader.View, in *configInput) reader.Reply {
	variant := fmt.Sprintf("apollo %x", sha256.Sum256(fmt.Appendf(nil, "%q %q %q", in.AppID, in.Cluster, in.Namespace)))
	return reader.Reply{ContentType: jsonType, Variant: variant, Write: func(ctx context.Context, w io.Writer) error {
		var values bytes.Buffer
		if err := write(ctx, &values, v, render.JSON); err != nil {
			return err
		}
		return json.NewEncoder(w).Encode(config{in.AppID, in.Cluster, in.Namespace, values.Bytes(), releaseKey(v.Namespaces)})
	}}
}

func asProperties(v *reader.View, _ *configInput) reader.Reply { return asFile(v, render.Properties) }

func asJSON(v *reader.View, _ *configInput) reader.Reply { return asFile(v, render.JSON) }

func asFile(v *reader.View, format render.Format) reader.Reply {
	variant := "apollo " + string(format)
	return reader.Reply{ContentType: format.MediaType(), Variant: variant, Write: func(ctx context.Context, w io.Writer) error {
		return write(ctx, w, v, format)
	}}
}

// write writes a view's keys. Apollo gives its clients a document as one of them.
func write(ctx context.Context, w io.Writer, v *reader.View, format render.Format) error {
	items, err := reader.Collect(ctx, v.Layers)
	if err != nil {
		return err
	}
	if at := slices.IndexFunc(items, func(item events.ResolvedItem) bool { return item.Key == model.DocumentKey }); at >= 0 {
		items[at].Form = ""
	}
	return render.Write(w, format, items)
}

// documentEndings are those of the namespaces that are one whole document, kept under the key content.
var documentEndings = []string{".yml", ".yaml", ".json", ".xml", ".txt"}

// asRaw sends a document as plain text whatever its kind, so that no browser runs it.
func asRaw(v *reader.View, in *configInput) reader.Reply {
	if !slices.Contains(documentEndings, strings.ToLower(path.Ext(in.Namespace))) {
		return asProperties(v, in)
	}
	return reader.Reply{ContentType: textType, Variant: "apollo raw", Write: func(ctx context.Context, w io.Writer) error {
		_, document, err := layers.Lookup(ctx, v.Layers, model.DocumentKey)
		if err != nil {
			return err
		}
		if document == nil {
			return model.Refuse(events.CodeNotFound, "no_content",
				"the namespace has no key content; put the whole document under that key")
		}
		_, err = io.WriteString(w, document.Value)
		return err
	}}
}
