//go:build browser

package browser

import (
	"bufio"
	"cmp"
	"encoding/json"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/chromedp/chromedp/kb"
	"github.com/gobwas/ws"
	"github.com/gobwas/ws/wsutil"
	"github.com/stretchr/testify/require"

	"github.com/sluice/sluice/test/internal/nodetest"
	"github.com/sluice/sluice/test/wait"
)

type object = map[string]any

// firefox drives one tab by WebDriver BiDi.
type firefox struct {
	conn net.Conn
	tab  string
	sent int
}

// launchFirefox starts Firefox with an empty profile.
func launchFirefox(t *testing.T, n *nodetest.Node) *page {
	profile, downloads := t.TempDir(), t.TempDir()
	var prefs strings.Builder
	for name, value := range (object{
		"browser.download.folderList": 2, "browser.download.dir": downloads, "browser.download.alwaysOpenPanel": false,
		"intl.accept_languages": "en-US",
	}) {
		prefs.WriteString(script("user_pref(%s, %s);\n", name, value))
	}
	require.NoError(t, os.WriteFile(filepath.Join(profile, "user.js"), []byte(prefs.String()), 0o600))
	cmd := exec.Command(cmp.Or(os.Getenv("FIREFOX"), "firefox"), "--headless", "--no-remote", "--profile", profile, "--remote-debugging-port=0")
	cmd.Env, cmd.SysProcAttr = append(os.Environ(), "HOME="+profile), &syscall.SysProcAttr{Setpgid: true}
	log, err := cmd.StderrPipe()
	require.NoError(t, err)
	require.NoError(t, cmd.Start(), "install Firefox, or set FIREFOX to its path")
	t.Cleanup(func() { _, _ = syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL), cmd.Wait() })

	address := make(chan string, 1)
	go func() {
		for lines := bufio.NewScanner(log); lines.Scan(); {
			if _, url, found := strings.Cut(lines.Text(), "WebDriver BiDi listening on "); found {
				address <- url
			}
		}
	}()
	f := &firefox{}
	select {
	case url := <-address:
		f.conn, _, _, err = ws.Dial(t.Context(), url+"/session")
		require.NoError(t, err)
	case <-time.After(wait.Patience):
		t.Fatal("Firefox did not start")
	}
	t.Cleanup(func() { _ = f.conn.Close() })
	var created struct{ Context string }
	require.NoError(t, f.call("session.new", object{"capabilities": object{}}, nil))
	require.NoError(t, f.call("browsingContext.create", object{"type": "tab"}, &created))
	f.tab = created.Context
	require.NoError(t, f.call("browsingContext.setViewport", object{"context": f.tab, "viewport": object{"width": 1280, "height": 800}}, nil))
	return &page{t: t, driver: f, url: n.URL, downloads: downloads}
}

// call sends a command. Nothing is subscribed to, so the next message is its answer.
func (f *firefox) call(method string, params object, result any) error {
	f.sent++
	request, _ := json.Marshal(object{"id": f.sent, "method": method, "params": params}) // plain values
	if err := cmp.Or(f.conn.SetDeadline(time.Now().Add(wait.Patience)), wsutil.WriteClientText(f.conn, request)); err != nil {
		return err
	}
	text, err := wsutil.ReadServerText(f.conn)
	if err != nil {
		return err
	}
	answer := struct {
		Type   string
		Result any
	}{Result: result}
	if err := json.Unmarshal(text, &answer); err != nil || answer.Type != "success" {
		return fmt.Errorf("%s answered %.500s", method, text)
	}
	return nil
}

func (f *firefox) navigate(url string) error {
	return f.call("browsingContext.navigate", object{"context": f.tab, "url": url, "wait": "complete"}, nil)
}

func (f *firefox) run(expression string) (object, error) {
	var outcome struct{ Result, ExceptionDetails object }
	err := f.call("script.evaluate", object{"expression": expression, "target": object{"context": f.tab}, "awaitPromise": true}, &outcome)
	if outcome.ExceptionDetails != nil {
		return nil, fmt.Errorf("the script threw %v", outcome.ExceptionDetails["text"])
	}
	return outcome.Result, err
}

func (f *firefox) evaluate(expression string) (json.RawMessage, error) {
	result, err := f.run("(async () => JSON.stringify(await (" + expression + ")))()")
	text, _ := result["value"].(string)
	return json.RawMessage(text), err
}

func (f *firefox) perform(kind string, actions ...object) error {
	return f.call("input.performActions", object{"context": f.tab, "actions": []object{{"type": kind, "id": kind, "actions": actions}}}, nil)
}

func (f *firefox) clickAt(x, y float64) error {
	return f.perform("pointer", object{"type": "pointerMove", "x": int(x), "y": int(y)},
		object{"type": "pointerDown", "button": 0}, object{"type": "pointerUp", "button": 0})
}

func (f *firefox) press(keys string) error {
	return f.insert(strings.NewReplacer(kb.Backspace, "\ue003", kb.Enter, "\ue007", kb.Escape, "\ue00c").Replace(keys))
}

func (f *firefox) insert(text string) error {
	actions := []object{}
	for _, key := range text {
		actions = append(actions, object{"type": "keyDown", "value": string(key)}, object{"type": "keyUp", "value": string(key)})
	}
	return f.perform("key", actions...)
}

func (f *firefox) attach(path string) error {
	input, err := f.run(`document.querySelector("input[type=file]")`)
	if err != nil {
		return err
	}
	return f.call("input.setFiles", object{"context": f.tab, "element": object{"sharedId": input["sharedId"]}, "files": []string{path}}, nil)
}
