package nacos

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"

	"github.com/danielgtaylor/huma/v2"

	"github.com/sluice/sluice/internal/auth"
	"github.com/sluice/sluice/internal/httpapi"
	"github.com/sluice/sluice/internal/loop"
	"github.com/sluice/sluice/internal/model"
	"github.com/sluice/sluice/pkg/events"
	"github.com/sluice/sluice/services/reader"
	"github.com/sluice/sluice/services/reader/internal/httpreply"
)

// Routes registers the routes of HTTP, under /nacos.
func (a *Adapter) Routes() {
	a.route("nacosLogin", "POST v1/auth/login", a.login)
	a.route("nacosUserLogin", "POST v1/auth/users/login", a.login)
	a.route("nacosLoginV3", "POST v3/auth/user/login", a.login)
	a.route("nacosGet", "GET v1/cs/configs", a.getConfig)
	a.route("nacosListen", "POST v1/cs/configs/listener", a.poll)
	for _, method := range []string{http.MethodGet, http.MethodPost, http.MethodPut, http.MethodDelete} {
		a.route("nacosOther"+method, method+" {path...}", refuseOther)
	}
}

// maxRequestBytes is ample for the most data ids that a client may listen to.
const maxRequestBytes = 1 << 20

// route registers a handler, which finds its parameters in the request's form and writes its own answer.
func (a *Adapter) route(id, route string, handle func(context.Context, *httpapi.Call) error) {
	method, path, _ := strings.Cut(route, " ")
	op := httpapi.SelfLimited(huma.Operation{
		OperationID: id, Method: method, Path: httpapi.NacosPrefix + path, Hidden: true, SkipValidateParams: true,
	})
	httpapi.Open(a.api, op, func(ctx context.Context, call *httpapi.Call, _ *struct{}) (*httpapi.Written, error) {
		call.Request.Body = http.MaxBytesReader(call.Response, call.Request.Body, maxRequestBytes)
		if call.Request.ParseForm() != nil {
			return nil, model.RefuseField("body", "bad_form", "must be a URL-encoded form of at most 1 MiB")
		}
		if err := handle(ctx, call); err != nil {
			return nil, httpreply.RetryLater(call, err)
		}
		return call.Sent(http.StatusOK, nil)
	})
}

func refuseOther(_ context.Context, call *httpapi.Call) error {
	if call.Request.Method != http.MethodGet && strings.Contains(call.Request.URL.Path, "/cs/config") {
		return errReadOnly
	}
	return errNotServed
}

func (a *Adapter) login(_ context.Context, call *httpapi.Call) error {
	ticket, err := a.ticketFor(call.Request.Form.Get("password"))
	if err != nil {
		return err
	}
	call.Response.Header().Set("Content-Type", "application/json")
	_ = json.NewEncoder(call.Response).Encode(fields{"accessToken": ticket, "tokenTtl": ticketTTL.Seconds()}) // the client has gone
	return nil
}

func (a *Adapter) authenticate(call *httpapi.Call) (reader.Caller, error) {
	ticket := cmp.Or(call.Request.Form.Get("accessToken"), call.Request.Header.Get("accessToken"))
	c, err := a.callerOf(a.tokenOf(ticket), httpreply.CallerOf(call, model.ClientNacos).Instance)
	// These clients have no way to give a name, so their address has to do, unless it is a proxy's.
	call.Principal, c.Identified = c.Principal, httpreply.Named(call) || !httpreply.Proxied(call)
	return c, err
}

func (a *Adapter) getConfig(ctx context.Context, call *httpapi.Call) error {
	c, err := a.authenticate(call)
	if err != nil {
		return err
	}
	form := call.Request.Form
	d, err := a.get(ctx, c, config{DataID: form.Get("dataId"), Group: form.Get("group"), Tenant: form.Get("tenant")}, true)
	if err != nil {
		return err
	}
	if d.text == "" {
		return errNotFound
	}
	header := call.Response.Header()
	header.Set("Content-Type", "text/plain;charset=UTF-8")
	header.Set("Content-Length", strconv.Itoa(len(d.text)))
	header.Set("Config-Type", d.kind)
	header.Set("Content-MD5", d.md5)
	if d.stale {
		header.Set(events.HeaderStale, "true")
	}
	_, _ = io.WriteString(httpreply.WithDeadline(call.Response), d.text) // the client has gone
	return nil
}

var errNotFound = model.Refuse(events.CodeNotFound, "no_data_id",
	"nothing has been published for this namespace, group and data id; `sluice get` lists the namespaces")

// What separates the parts of a poll's entry, and its entries.
const (
	partEnd  = "\x02"
	entryEnd = "\x01"
)

const (
	longestPoll = time.Minute
	// refusalPause slows down a client whose poll is refused, since it sends the next at once.
	refusalPause = time.Second
)

func (a *Adapter) poll(ctx context.Context, call *httpapi.Call) error {
	changed, err := a.awaitPoll(ctx, call)
	if err != nil && !errors.Is(err, auth.ErrOutdated) {
		loop.Sleep(ctx, refusalPause, call.Stopping.Done())
		return err
	}
	var answer strings.Builder
	for _, c := range changed {
		answer.WriteString(strings.TrimSuffix(c.DataID+partEnd+c.Group+partEnd+c.Tenant, partEnd) + entryEnd)
	}
	call.Response.Header().Set("Content-Type", "text/plain;charset=UTF-8")
	_, _ = io.WriteString(call.Response, url.QueryEscape(answer.String())) // the client has gone
	return nil
}

func (a *Adapter) awaitPoll(ctx context.Context, call *httpapi.Call) ([]listened, error) {
	c, err := a.authenticate(call)
	if err != nil {
		return nil, err
	}
	have, err := parsePoll(call.Request.Form.Get("Listening-Configs"))
	if err != nil {
		return nil, err
	}
	l, err := a.listen(c, have)
	if err != nil {
		return nil, err
	}
	millis, _ := strconv.ParseInt(call.Request.Header.Get("Long-Pulling-Timeout"), 10, 32) // with none, it does not wait
	if call.Request.Header.Get("Long-Pulling-Timeout-No-Hangup") == "true" {
		millis = 0
	}
	// Nacos too answers half a second early.
	return l.await(ctx, min(time.Duration(millis-500)*time.Millisecond, longestPoll))
}

func parsePoll(text string) (have []listened, err error) {
	for entry := range strings.SplitSeq(strings.TrimSuffix(text, entryEnd), entryEnd) {
		parts := strings.SplitN(entry+partEnd, partEnd, 5)
		if len(parts) < 4 {
			return nil, model.RefuseField("Listening-Configs", "bad_listening", "must list each data id with its group and its MD5")
		}
		l := listened{config: config{DataID: parts[0], Group: parts[1], Tenant: parts[3]}, MD5: parts[2]}
		if len(have) == maxListened {
			return nil, errTooManyListened
		}
		if err := l.check(); err != nil {
			return nil, err
		}
		have = append(have, l)
	}
	return have, nil
}
