//go:build bench

package bench

import (
	"bytes"
	"crypto/md5"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"

	"github.com/sluice/sluice/pkg/client"
	"github.com/sluice/sluice/test/internal/cluster"
)

// sluiceServer is one process that runs every service, and a reader.
type sluiceServer struct {
	api    *client.Client
	reader string
}

func startSluiceServer(t *testing.T) sluiceServer {
	c := cluster.New(t)
	return sluiceServer{c.Start("").Admin, c.Start("reader").URL}
}

func (s sluiceServer) writer(t *testing.T, rows []row) func() {
	file := writeRows(t, len(rows), func(i int) (string, string, string) { return rows[i].app, rows[i].key, rows[i].value })
	return func() { upload(t, s.api, file, len(rows)) }
}

func (s sluiceServer) readURL(app string) string {
	return s.reader + "/api/v1/configs/" + app + "/prod"
}

func (s sluiceServer) poll(t *testing.T, app string) *http.Request {
	request := newRequest(t, http.MethodGet, s.readURL(app)+"?after=1&wait=1m&changes=true", nil)
	request.Header.Set("Authorization", "Bearer "+cluster.AdminToken)
	return request
}

// apollo takes a set of items for an app, and then a release.
type apollo struct{ config, admin string }

func (a apollo) writer(t *testing.T, rows []row) func() {
	apps := byApp(rows)
	namespace := func(app string) string { return a.admin + "/apps/" + app + "/clusters/default/namespaces/application" }
	changes := map[string]any{}
	for app, own := range apps {
		if len(own) > 1 { // one row is a change to an app that exists
			require.NoError(t, post(a.admin+"/apps", map[string]string{
				"appId": app, "name": app, "orgId": "o", "orgName": "o", "ownerName": "bench", "ownerEmail": "bench@example.com",
				"dataChangeCreatedBy": "bench",
			}))
		}
		var found bytes.Buffer
		download(t, namespace(app), &found)
		id := int64(number(t, found.Bytes(), `"id":(\d+)`))
		var items []map[string]any
		for line, r := range own {
			// Without a line's number, Apollo looks up the last one for each item, and takes twenty times as long.
			items = append(items, map[string]any{"namespaceId": id, "key": r.key, "value": r.value, "lineNum": line + 1})
		}
		changes[app] = map[string]any{"createItems": items, "dataChangeLastModifiedBy": "bench"}
	}
	return forEachApp(t, apps, func(app string) error {
		if err := post(namespace(app)+"/itemset", changes[app]); err != nil {
			return err
		}
		return post(namespace(app)+"/releases", url.Values{"name": {"bench"}, "operator": {"bench"}})
	})
}

func (a apollo) readURL(app string) string {
	return a.config + "/configs/" + app + "/default/application"
}

func (a apollo) poll(t *testing.T, app string) *http.Request {
	after := func(id int64) string {
		have := fmt.Sprintf(`[{"namespaceName":"application","notificationId":%d}]`, id)
		return a.config + "/notifications/v2?" + url.Values{"appId": {app}, "cluster": {"default"}, "notifications": {have}}.Encode()
	}
	var latest bytes.Buffer
	download(t, after(-1), &latest)
	return newRequest(t, http.MethodGet, after(int64(number(t, latest.Bytes(), `"notificationId":(\d+)`))), nil)
}

// nacos takes an app as one document, which it does not parse. A write replaces it.
type nacos string

func (n nacos) writer(t *testing.T, rows []row) func() {
	apps := byApp(rows)
	return forEachApp(t, apps, func(app string) error {
		var document strings.Builder
		for _, r := range apps[app] {
			document.WriteString(r.key + "=" + r.value + "\n")
		}
		return post(string(n)+"/v1/cs/configs", url.Values{"dataId": {app}, "group": {"G"}, "type": {"properties"}, "content": {document.String()}})
	})
}

func (n nacos) readURL(app string) string { return string(n) + "/v1/cs/configs?group=G&dataId=" + app }

func (n nacos) poll(t *testing.T, app string) *http.Request {
	digest := md5.New()
	download(t, n.readURL(app), digest)
	form := url.Values{"Listening-Configs": {fmt.Sprintf("%s\x02G\x02%x\x01", app, digest.Sum(nil))}}
	request := newRequest(t, http.MethodPost, string(n)+"/v1/cs/configs/listener", strings.NewReader(form.Encode()))
	request.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	request.Header.Set("Long-Pulling-Timeout", "60000")
	return request
}

func byApp(rows []row) map[string][]row {
	apps := map[string][]row{}
	for _, r := range rows {
		apps[r.app] = append(apps[r.app], r)
	}
	return apps
}

// peerWriters is how many apps are written at once to a server that takes one in a request.
const peerWriters = 8

var peerClient = &http.Client{Transport: &http.Transport{MaxIdleConnsPerHost: peerWriters}}

func forEachApp(t *testing.T, apps map[string][]row, write func(app string) error) func() {
	return func() {
		var writing errgroup.Group
		writing.SetLimit(peerWriters)
		for app := range apps {
			writing.Go(func() error { return write(app) })
		}
		require.NoError(t, writing.Wait())
	}
}

// post sends a form, or anything else as JSON.
func post(to string, body any) error {
	kind, text := "application/json", []byte(nil)
	if form, isForm := body.(url.Values); isForm {
		kind, text = "application/x-www-form-urlencoded", []byte(form.Encode())
	} else {
		text, _ = json.Marshal(body) // it has only maps, lists, texts and numbers
	}
	response, err := peerClient.Post(to, kind, bytes.NewReader(text))
	if err != nil {
		return err
	}
	defer response.Body.Close()
	answer, err := io.ReadAll(response.Body)
	if err == nil && response.StatusCode != http.StatusOK {
		return fmt.Errorf("%s answered %s: %.300s", to, response.Status, answer)
	}
	return err
}

func newRequest(t *testing.T, method, url string, body io.Reader) *http.Request {
	request, err := http.NewRequest(method, url, body)
	require.NoError(t, err)
	return request
}
