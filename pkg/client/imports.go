package client

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"mime/multipart"
	"net/http"
	"strconv"
	"time"
	"unicode/utf8"

	"github.com/sluice/sluice/pkg/events"
)

// Upload is a spreadsheet to import.
type Upload struct {
	Name    string
	Content io.Reader
	// Size, if known, lets the server refuse an oversized file before it is sent.
	Size    int64
	Options events.ImportOptions
	// IdempotencyKey makes the upload safe to repeat: a repeat returns the first import.
	IdempotencyKey string
	// TraceParent, a W3C traceparent, reaches the events that the import causes.
	TraceParent string
}

// Import streams a file to the server, and returns the import as soon as it is accepted.
func (c *Client) Import(ctx context.Context, u Upload) (*events.Import, error) {
	var framing bytes.Buffer
	form := multipart.NewWriter(&framing)
	if _, err := form.CreateFormFile("file", cmp.Or(u.Name, "upload")); err != nil {
		return nil, err
	}
	opening := bytes.Clone(framing.Bytes())
	framing.Reset()
	if err := form.Close(); err != nil {
		return nil, err
	}
	header := map[string]string{
		"Content-Type":    form.FormDataContentType(),
		"Idempotency-Key": u.IdempotencyKey,
		"traceparent":     u.TraceParent,
	}
	if u.Size > 0 {
		header["Content-Length"] = strconv.FormatInt(u.Size+int64(len(opening)+framing.Len()), 10)
		header["Expect"] = "100-continue"
	}
	o := u.Options
	return call[events.Import](ctx, c, request{
		method: http.MethodPost, path: "/imports", header: header, body: io.MultiReader(bytes.NewReader(opening), u.Content, &framing),
		query: params{
			"partial": o.Partial, "dryRun": o.DryRun, "prune": o.Prune, "onExisting": o.OnExisting, "force": o.Force,
			"app": o.App, "env": o.Env, "sheet": o.Sheet, "encoding": o.Encoding, "callbackUrl": o.CallbackURL,
			"format": o.Format, "profiles": o.Profiles, "set": o.Set, "reason": cmp.Or(o.Reason, c.reason),
		}.withRelease(c.release.With(o.Release)),
	})
}

// GetImport returns an import, after waiting up to wait for it to settle.
func (c *Client) GetImport(ctx context.Context, id string, wait time.Duration) (*events.Import, error) {
	return get[events.Import](ctx, c, route("imports", id), params{"wait": wait})
}

// Await returns an import once it has settled. progress, if not nil, sees it a few
// times a second until then. Await rides out an outage of up to a minute.
func (c *Client) Await(ctx context.Context, id string, progress func(*events.Import)) (*events.Import, error) {
	read := func(wait time.Duration) (*events.Import, error) { return c.GetImport(ctx, id, wait) }
	return await(ctx, read, func(imp *events.Import) bool { return imp.Status.Settled() }, progress)
}

// ImportQuery filters the list of imports.
type ImportQuery struct {
	Paging
	Status   events.Status
	Operator string
	Author   string
	Kind     events.Kind
	// App and Env are patterns, in which * stands for any text.
	App, Env string
	// Since and Until bound when an import ended or, until it has, when it began. Until is not included.
	Since, Until time.Time
}

// Imports lists imports, newest first.
func (c *Client) Imports(ctx context.Context, q ImportQuery) (*events.Page[events.Import], error) {
	return get[events.Page[events.Import]](ctx, c, "/imports", params{
		"limit": q.Limit, "cursor": q.Cursor, "status": string(q.Status), "operator": q.Operator, "author": q.Author,
		"kind": string(q.Kind), "app": q.App, "env": q.Env, "since": q.Since, "until": q.Until,
	})
}

// Changes lists the old and new values of what an import changed, or would change.
func (c *Client) Changes(ctx context.Context, id string, reveal bool, p Paging) (*events.Page[events.Diff], error) {
	return get[events.Page[events.Diff]](ctx, c, route("imports", id, "changes"), p.params().with("reveal", reveal))
}

// Errors lists an import's row errors.
func (c *Client) Errors(ctx context.Context, id string, p Paging) (*events.Page[events.RowError], error) {
	return get[events.Page[events.RowError]](ctx, c, route("imports", id, "errors"), p.params())
}

// FixIt writes a workbook of an import's unapplied rows, with their reasons.
func (c *Client) FixIt(ctx context.Context, id string, reveal bool, w io.Writer) error {
	return c.download(ctx, route("imports", id, "fixit"), params{"reveal": reveal}, w)
}

// Template writes an empty import workbook.
func (c *Client) Template(ctx context.Context, w io.Writer) error {
	return c.download(ctx, "/template", nil, w)
}

// Apply runs a preview under the same id.
func (c *Client) Apply(ctx context.Context, id string) (*events.Import, error) {
	return c.act(ctx, id, "apply", params{"reason": c.reason}.withRelease(c.release))
}

// Advance takes a rollout to its next step or, with all, publishes it for everyone.
func (c *Client) Advance(ctx context.Context, id string, all bool) (*events.Import, error) {
	return c.act(ctx, id, "advance", params{"all": all})
}

// Cancel stops an import, discards a preview, a proposal or a schedule, or aborts a rollout.
func (c *Client) Cancel(ctx context.Context, id string) (*events.Import, error) {
	return c.act(ctx, id, "cancel", nil)
}

// FollowUp holds the options of a retry or a rollback.
type FollowUp struct{ Partial, DryRun, Force bool }

func (f FollowUp) params() params {
	return params{"partial": f.Partial, "dryRun": f.DryRun, "force": f.Force}
}

// Retry starts a new import of the rows that an import did not apply.
func (c *Client) Retry(ctx context.Context, id string, f FollowUp) (*events.Import, error) {
	return c.act(ctx, id, "retry", f.params().with("reason", c.reason).withRelease(c.release))
}

// Rollback starts a new import that undoes an import.
func (c *Client) Rollback(ctx context.Context, id string, f FollowUp) (*events.Import, error) {
	return c.act(ctx, id, "rollback", f.params().with("reason", c.reason).withRelease(c.release))
}

func (c *Client) act(ctx context.Context, id, action string, query params) (*events.Import, error) {
	return call[events.Import](ctx, c, request{method: http.MethodPost, path: route("imports", id, action), query: query})
}

// Promote starts a preview of copying an app from one env to another.
func (c *Client) Promote(ctx context.Context, p events.Promotion) (*events.Import, error) {
	return c.preview(ctx, "/promotions", p)
}

// PromoteKeys is Promote for some keys.
func (c *Client) PromoteKeys(ctx context.Context, p events.Promotion, keys []string) (*events.Import, error) {
	if len(keys) == 0 {
		return nil, errors.New("no key is chosen; name some, or promote them all")
	}
	return c.preview(ctx, "/promotions", events.KeyPromotion{Promotion: p, Keys: keys})
}

// Restore starts a preview of putting namespaces back as they were.
func (c *Client) Restore(ctx context.Context, r events.Restoration) (*events.Import, error) {
	return c.preview(ctx, "/restorations", r)
}

// Replace starts a preview of changing a text in every value that holds it.
func (c *Client) Replace(ctx context.Context, r events.Replacement) (*events.Import, error) {
	// Encoding as JSON would silently replace the invalid bytes.
	if !utf8.ValidString(r.Old) || !utf8.ValidString(r.New) {
		return nil, errors.New("the old or the new text is not UTF-8; convert it, or set the terminal's encoding to UTF-8")
	}
	return c.preview(ctx, "/replacements", r)
}

// Retire starts a preview of deleting an app's items, and taking it off the lists.
func (c *Client) Retire(ctx context.Context, r events.Retirement) (*events.Import, error) {
	return c.preview(ctx, "/retirements", r)
}

func (c *Client) preview(ctx context.Context, path string, body any) (*events.Import, error) {
	query := params{"reason": c.reason, "force": c.force}
	return call[events.Import](ctx, c, request{method: http.MethodPost, path: path, query: query, body: body})
}

// ProposedError is what Set and Delete return for a protected namespace, or WithRelease. Nothing has been published
// yet: the edit is an import.
type ProposedError struct{ Import *events.Import }

func (e *ProposedError) Error() string {
	if e.Import.Status != events.Proposed {
		return fmt.Sprintf("the edit has steps or a time; it is import %s", e.Import.ID)
	}
	return fmt.Sprintf("the namespace is protected, so the edit needs approval; it is import %s", e.Import.ID)
}

// Approve adds the caller's approval to a proposal. The last one that it needs makes it run, under the same id.
func (c *Client) Approve(ctx context.Context, id string, consent events.Consent) (*events.Import, error) {
	return call[events.Import](ctx, c, request{method: http.MethodPost, path: route("imports", id, "approve"), body: consent})
}

// Reject cancels a proposal.
func (c *Client) Reject(ctx context.Context, id, reason string) (*events.Import, error) {
	r := request{method: http.MethodPost, path: route("imports", id, "reject"), query: params{"reason": reason}}
	return call[events.Import](ctx, c, r)
}
