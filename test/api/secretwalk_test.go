package api

import (
	"archive/zip"
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"log/slog"
	"math/rand/v2"
	"os"
	"strconv"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/sluice/sluice/internal/bus"
	"github.com/sluice/sluice/internal/settings"
	"github.com/sluice/sluice/internal/store/health"
	"github.com/sluice/sluice/pkg/client"
	"github.com/sluice/sluice/pkg/events"
	"github.com/sluice/sluice/test/internal/nodetest"
	"github.com/sluice/sluice/test/wait"
)

// mark starts every value that was a secret from the moment that it was written.
const mark = "MARKED-"

// secretWalk is random work by principals with and without the reveal grant.
type secretWalk struct {
	*rig
	*rand.Rand
	// secret has the "env key"s that are secrets now, deleted or not.
	secret map[string]bool
	// plain has, by key, the values that were written as public.
	plain   map[string][]string
	imports []string
	// latest has the latest import that ended with each status.
	latest map[events.Status]string
	values int
	// happened counts what the walk has really exercised.
	happened map[string]int
}

var walkedKeys, walkedEnvs = []string{"a", "b", "c", "db.password"}, []string{"base", "dev", "prod"}

// credentialShapes are values that are secrets for what they hold.
var credentialShapes = []string{"jdbc:mysql://u:%s@h/db", "https://h/?password=%s", "${DB_PASSWORD:%s}", "<db><password>%s</password></db>"}

func (w *secretWalk) one(choices ...string) string { return choices[w.IntN(len(choices))] }

// row makes up a key, a value and a secret flag for an env.
func (w *secretWalk) row(env string) (key, value, flag string) {
	key, flag = w.one(walkedKeys...), w.one("", "", "", "true", "false")
	w.values++
	switch {
	case w.IntN(10) == 0:
		return key, events.Mask, flag
	case flag == "true", key == "db.password", flag == "" && (w.secret[env+" "+key] || w.secret["base "+key]):
		return key, fmt.Sprintf("%s%04d", mark, w.values), flag
	case flag == "" && w.IntN(3) == 0:
		return key, fmt.Sprintf(w.one(credentialShapes...), fmt.Sprintf("%s%04d", mark, w.values)), flag
	}
	value = fmt.Sprintf("plain-%04d", w.values)
	w.plain[key] = append(w.plain[key], value)
	return key, value, flag
}

// earlier picks a recent import, often the latest with one of some statuses.
func (w *secretWalk) earlier(statuses ...events.Status) string {
	if id := w.latest[statuses[w.IntN(len(statuses))]]; id != "" && w.IntN(3) > 0 {
		return id
	}
	return w.imports[max(len(w.imports)-1-w.IntN(8), 0)]
}

// step does one thing as one principal. Many are refused, which is part of the test.
func (w *secretWalk) step() {
	token, env := w.one(nodetest.AdminToken, "writer"), w.one(walkedEnvs...)
	// Principals without the reveal grant follow these namespaces, so a first secret must be forced.
	c := w.As(token).WithForce(true)
	followUp := client.FollowUp{Partial: w.IntN(2) == 0, DryRun: w.IntN(3) == 0, Force: w.IntN(2) == 0}
	action := w.one("import", "import", "import", "event", "set", "set", "delete", "retry", "retry", "rollback",
		"apply", "cancel", "promote", "restore", "replace", "config file")
	// A preview soon goes stale.
	if preview := w.latest[events.Previewed]; preview == w.imports[len(w.imports)-1] && w.IntN(2) == 0 {
		action = "apply"
	}
	var imp *events.Import
	var item *events.Item
	var err error
	switch action {
	case "import":
		file := w.file(env)
		imp, err = c.Import(w.ctx, upload(file, options{
			Partial: followUp.Partial, DryRun: followUp.DryRun, Prune: w.IntN(6) == 0, Force: true,
		}))
	case "config file":
		key, value, _ := w.row(env)
		disabled := w.one("- redis://:%s@h", "auth: %s", "password:\n#   %s", "-----BEGIN PRIVATE KEY-----\n# %s")
		text := fmt.Sprintf("# "+disabled+"\n%s: %q\n", mark+"old", key, strings.Replace(value, mark, "redis://:"+mark+"@h", 1))
		imp, err = c.Import(w.ctx, client.Upload{
			Name: "shop.yml", Content: strings.NewReader(text), Options: options{App: "shop", Env: env, Force: true},
		})
	case "event":
		imp = w.event(env)
	case "set":
		key, value, flag := w.row(env)
		edit := events.Edit{Value: value, Secret: map[string]*bool{"true": new(true), "false": new(false)}[flag]}
		item, err = c.Set(w.ctx, "shop", env, key, edit, client.AnyVersion)
	case "delete":
		item, err = c.Delete(w.ctx, "shop", env, w.one(walkedKeys...), client.AnyVersion)
	case "retry":
		imp, err = c.Retry(w.ctx, w.earlier(events.Failed, events.Cancelled, events.Partial), followUp)
	case "rollback":
		imp, err = c.Rollback(w.ctx, w.earlier(events.Success), followUp)
	case "apply":
		imp, err = c.Apply(w.ctx, w.earlier(events.Previewed))
	case "cancel":
		imp, err = c.Cancel(w.ctx, w.earlier(events.Previewed))
	case "promote":
		imp, err = c.Promote(w.ctx, events.Promotion{App: "shop", From: env, To: w.one(walkedEnvs...)})
	case "restore":
		imp, err = c.Restore(w.ctx, events.Restoration{App: "shop", Env: env, Revision: 1 + w.Int64N(1+int64(len(w.imports))/8)})
	case "replace":
		imp, err = c.Replace(w.ctx, events.Replacement{Old: "h", New: "g", Env: env, Reveal: w.IntN(2) == 0})
	}
	switch {
	case err != nil:
		require.Less(w.t, client.Code(err), events.CodeInternal, err)
		w.requireUnmarked(action, fmt.Sprint(err), nil)
		return
	case item != nil:
		w.requireUnmarked(action, string(must(json.Marshal(item))(w.t)), nil)
		w.imports = append(w.imports, item.ImportID)
	default:
		w.imports = append(w.imports, imp.ID)
		w.latest[w.settle(imp, nil).Status] = imp.ID
	}
	w.happened[action]++
}

func (w *secretWalk) file(env string) string {
	file := "app,env,key,value,secret,hot reload,action\n"
	for range 1 + w.IntN(3) {
		key, value, flag := w.row(env)
		file += fmt.Sprintf("shop,%s,%s,%s,%s,%s,%s\n", env, key, value, flag, w.one("", "", "", "", "maybe"), w.one("", "", "", "", "delete"))
	}
	return file
}

func (w *secretWalk) event(env string) (imp *events.Import) {
	key, value, flag := w.row(env)
	id := strconv.Itoa(w.values)
	w.request("walker", id,
		fmt.Sprintf(`{"force":true,"items":[{"app":"shop","env":%q,"key":%q,"value":%q,"secret":%q}]}`, env, key, value, flag))
	wait.Until(w.t, "the event is accepted", func() bool {
		imp = &must(w.Admin.Imports(w.ctx, client.ImportQuery{Paging: client.Paging{Limit: 1}}))(w.t).Items[0]
		return imp.Request != nil && imp.Request.ID == id
	})
	return imp
}

// learn finds out which keys are secrets now, and returns the public values that this hides.
func (w *secretWalk) learn() (hidden []string) {
	for _, key := range walkedKeys {
		for _, env := range walkedEnvs {
			history, err := w.Admin.History(w.ctx, "shop", env, key, false, client.Paging{Limit: 1})
			w.secret[env+" "+key] = err == nil && history.Items[0].Secret
		}
		if w.secret["base "+key] && w.secret["dev "+key] && w.secret["prod "+key] {
			hidden = append(hidden, w.plain[key]...)
		}
	}
	return hidden
}

// look asks, without the reveal grant, for everything that could hold a value.
func (w *secretWalk) look(hidden []string) {
	routes := []string{"/imports", "/configs/shop/dev/compare?with=prod&all=true", "/search?q=" + w.one("a", "-", "MARKED")}
	for _, env := range walkedEnvs {
		ns, revision := "/configs/shop/"+env, fmt.Sprint("revision=", 1+w.IntN(1+len(w.imports)/4))
		routes = append(routes, ns, ns+"?"+revision, ns+"?reveal=true", ns+"?after=1&changes=true", "/resolved/shop/"+env,
			ns+"/compare?all=true&with="+env+"&"+revision)
		for _, key := range walkedKeys {
			routes = append(routes, ns+"/items/"+key+"?"+revision, ns+"/history?key="+key)
		}
	}
	for _, id := range w.imports[max(len(w.imports)-6, 0):] {
		routes = append(routes, "/imports/"+id+"/changes", "/imports/"+id+"/errors", "/imports/"+id+"/fixit")
	}
	token := w.one("writer", "writer", "reader")
	for _, route := range routes {
		status, body := w.raw(token, "GET "+route, "")
		require.Less(w.t, status, 500, route)
		w.requireUnmarked(route, body, hidden)
	}
	for _, report := range []string{"CONFIG_ITEMS", "CONFIG_CHANGES", "IMPORTS"} {
		status, body := w.raw(token, "POST /reports/export", `{"reportCode":"`+report+`","format":"`+w.one("csv", "xlsx")+`"}`)
		require.Equal(w.t, 200, status, body)
		w.requireUnmarked(report, body, hidden)
	}
}

func (w *secretWalk) requireUnmarked(what, body string, hidden []string) {
	body = unzipped(w.t, body)
	for _, value := range append(hidden, mark) {
		require.False(w.t, strings.Contains(body, value), "%s shows %s after %d imports:\n%.2000s", what, value, len(w.imports), body)
	}
}

// unzipped returns a workbook's parts as one text, and anything else as it is.
func unzipped(t *testing.T, body string) string {
	archive, err := zip.NewReader(strings.NewReader(body), int64(len(body)))
	if err != nil {
		return body
	}
	var text strings.Builder
	for _, part := range archive.File {
		must(io.Copy(&text, must(part.Open())(t)))(t)
	}
	return text.String()
}

// logged is a test whose nodes log to memory.
type logged struct {
	*testing.T
	mu   sync.Mutex
	text strings.Builder
}

func (l *logged) Output() io.Writer { return l }

func (l *logged) Write(p []byte) (int, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.text.Write(p)
}

// walkSecrets takes steps on a node of its own, and finds no secret in a reply, a file, an event or the log.
func walkSecrets(t *testing.T, steps int, more ...nodetest.Option) *secretWalk {
	log := &logged{T: t}
	n := nodetest.Start(log, append(more, principals, func(s *settings.Settings) {
		s.LogLevel, s.Principals[1].Sources = slog.LevelDebug, []string{"walker"}
	})...)
	seed, _ := strconv.ParseUint(cmp.Or(os.Getenv("SLUICE_TEST_SEED"), "1"), 10, 64)
	t.Log("seed", seed)
	w := &secretWalk{
		rig: &rig{n, t, t.Context(), nodetest.Settle(t, n.Admin)}, Rand: rand.New(rand.NewPCG(seed, 15)),
		secret: map[string]bool{}, plain: map[string][]string{}, happened: map[string]int{}, latest: map[events.Status]string{},
	}
	changes, completions := follow[events.ConfigChanged](w.rig, bus.ConfigChanged), follow[events.Import](w.rig, bus.ImportCompleted)
	w.imports = []string{w.Import(header+"shop,base,open,never-secret\nshop,dev,open,never-secret\nshop,prod,open,never-secret\n", options{}).ID}
	const kinds = 12
	for i := 0; i < steps || (len(w.happened) < kinds && i < 10*steps); i++ {
		w.step()
		if hidden := w.learn(); i%5 == 0 {
			w.look(hidden)
		}
	}
	require.Len(t, w.happened, kinds, "every kind of action went through: %v", w.happened)
	wait.Until(t, "every event is sent", func() bool { return must(health.Drained(w.ctx, w.Store))(t) })
	for _, e := range changes.await(1) {
		w.requireUnmarked("config-changed", e.body, nil)
	}
	for _, e := range completions.await(1) {
		w.requireUnmarked("import-completed", e.body, nil)
	}
	log.mu.Lock()
	defer log.mu.Unlock()
	require.Contains(t, log.text.String(), "import settled")
	w.requireUnmarked("the log", log.text.String(), nil)
	return w
}

func TestRandomWorkShowsNoSecretWithoutTheRevealGrant(t *testing.T) {
	wait.Slow(t)
	t.Parallel()
	w := walkSecrets(t, modelSteps*3/4, backend(t))
	_, revealed := w.raw(nodetest.AdminToken, "POST /reports/export", `{"reportCode":"CONFIG_CHANGES","format":"csv","reveal":true}`)
	require.Contains(t, revealed, mark, "the reveal grant does see them")
}
