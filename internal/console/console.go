// Package console serves the web console: static files that call the public API.
//
// It holds no data and checks no token, so it can do nothing that the API would
// refuse. Its pages load nothing from another origin, and the browser is told to
// refuse inline script and every way of turning text into markup.
package console

import (
	"bytes"
	"crypto/sha256"
	"embed"
	"fmt"
	"io/fs"
	"net/http"
	"path"
	"strings"
	"time"
)

//go:embed static
var static embed.FS

const policy = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; " +
	"base-uri 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'; trusted-types 'none'"

// mediaTypes does not come from the mime package, whose answers depend on the host:
// a browser refuses a module that is served as anything but JavaScript.
var mediaTypes = map[string]string{
	".html": "text/html; charset=utf-8",
	".css":  "text/css; charset=utf-8",
	".js":   "text/javascript; charset=utf-8",
	".json": "application/json",
	".svg":  "image/svg+xml",
}

// Mount serves the console's page at / and its files under /console/.
func Mount(mux *http.ServeMux) {
	// Embedded files cannot fail to be read.
	_ = fs.WalkDir(static, "static", func(name string, entry fs.DirEntry, _ error) error {
		route := "/console" + strings.TrimPrefix(name, "static")
		if entry.Name() == "index.html" {
			route = "/{$}"
		}
		if !entry.IsDir() {
			content, _ := static.ReadFile(name)
			mux.Handle("GET "+route, file(mediaTypes[path.Ext(name)], content))
		}
		return nil
	})
}

func file(mediaType string, content []byte) http.HandlerFunc {
	tag := fmt.Sprintf(`"%.12x"`, sha256.Sum256(content))
	return func(w http.ResponseWriter, r *http.Request) {
		header := w.Header()
		header.Set("Content-Type", mediaType)
		header.Set("Content-Security-Policy", policy)
		header.Set("X-Content-Type-Options", "nosniff")
		header.Set("Referrer-Policy", "no-referrer")
		// The browser asks each time, so that an upgrade never mixes old modules with new.
		header.Set("Cache-Control", "no-cache")
		header.Set("ETag", tag)
		http.ServeContent(w, r, "", time.Time{}, bytes.NewReader(content))
	}
}
