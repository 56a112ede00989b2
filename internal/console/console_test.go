package console

import (
	"io/fs"
	"net/http"
	"net/http/httptest"
	"path"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func get(url string, header ...string) *httptest.ResponseRecorder {
	mux := http.NewServeMux()
	Mount(mux)
	request, response := httptest.NewRequest(http.MethodGet, url, nil), httptest.NewRecorder()
	if len(header) > 0 {
		request.Header.Set(header[0], header[1])
	}
	mux.ServeHTTP(response, request)
	return response
}

// files returns the content of each embedded file whose name has the suffix.
func files(t *testing.T, suffix string) map[string]string {
	found := map[string]string{}
	require.NoError(t, fs.WalkDir(static, "static", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() && strings.HasSuffix(name, suffix) {
			var content []byte
			content, err = static.ReadFile(name)
			found[strings.TrimPrefix(name, "static/")] = string(content)
		}
		return err
	}))
	require.NotEmpty(t, found)
	return found
}

func TestEveryFileIsServedWithItsTypeAndThePolicy(t *testing.T) {
	for name, content := range files(t, "") {
		url := "/console/" + name
		if name == "index.html" {
			url = "/"
		}
		response := get(url)
		require.Equal(t, http.StatusOK, response.Code, name)
		assert.Equal(t, content, response.Body.String(), name)
		assert.NotEmpty(t, response.Header().Get("Content-Type"), "add %s to mediaTypes", path.Ext(name))
		assert.Regexp(t, `^default-src 'none'; script-src 'self';`, response.Header().Get("Content-Security-Policy"), name)
		assert.Equal(t, http.StatusNotModified, get(url, "If-None-Match", response.Header().Get("ETag")).Code, name)
	}
	assert.NotEqual(t, get("/").Header().Get("ETag"), get("/console/main.js").Header().Get("ETag"))
}

func TestOtherPathsAreLeftAlone(t *testing.T) {
	for _, url := range []string{"/healthz", "/api/v1/me", "/console/", "/console/lib/", "/console/package.json"} {
		assert.Equal(t, http.StatusNotFound, get(url).Code, url)
	}
}

func TestNothingNamesAnotherOrigin(t *testing.T) {
	for name, content := range files(t, "") {
		content = strings.Replace(content, `xmlns="http://www.w3.org/2000/svg"`, "", 1)
		assert.Empty(t, regexp.MustCompile(`https?://\S+`).FindString(content), name)
	}
}
