package httpapi

import (
	"encoding/json"
	"errors"
	"net/http"
	"net/url"
	"path"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/danielgtaylor/huma/v2"

	"github.com/sluice/sluice/internal/model"
	"github.com/sluice/sluice/pkg/events"
)

// strictJSON refuses a body that is not UTF-8, whose bad bytes encoding/json would replace without a word.
var strictJSON = huma.Format{Marshal: huma.DefaultJSONFormat.Marshal, Unmarshal: func(data []byte, v any) error {
	if !utf8.Valid(data) {
		return errors.New("is not UTF-8; set the sender's character set")
	}
	return json.Unmarshal(data, v)
}}

// checkQuery refuses the queries that would otherwise be read as something else:
// a bare ?dryRun counts as false, and of two values only the first is seen.
func checkQuery(op *huma.Operation, raw string) *model.Refusal {
	var faults []model.Fault
	add := func(field, code, text string, params ...any) {
		faults = append(faults, model.Say(code, text, params...).In(field))
	}
	query, err := url.ParseQuery(raw)
	if err != nil {
		add("query", "bad_query", "cannot be read; separate parameters with & and percent-encode their values")
	}
	for _, p := range op.Parameters {
		switch values := query[p.Name]; {
		case p.In != "query" || len(values) == 0 || p.Schema.Type == huma.TypeArray:
		case len(values) > 1:
			add(p.Name, "repeated_parameter", "is given more than once; give it once")
		case values[0] == "" && p.Schema.Type == huma.TypeBoolean:
			add(p.Name, "bare_flag", "needs a value; write {name}=true or {name}=false", "name", p.Name)
		}
	}
	if len(faults) == 0 {
		return nil
	}
	return &model.Refusal{Code: events.CodeInvalid, Message: model.NotValid, Faults: faults}
}

// ExactPaths refuses the API paths that a ServeMux would redirect to a tidier one,
// because a client that followed would reach the key a/b when it asked for a//b.
func ExactPaths(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if p := strings.TrimSuffix(r.URL.EscapedPath(), "/"); strings.HasPrefix(p, Prefix) && path.Clean(p) != p {
			writeError(w, r, model.Refuse(events.CodeInvalid, "bad_path",
				"the path has an empty, . or .. segment; in a key, write / as %2F and . as %2E"))
			return
		}
		next.ServeHTTP(w, r)
	})
}

// Once answers API requests with 503 until ready says yes.
func Once(ready func() bool, next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		needsDatabase := slices.ContainsFunc([]string{Prefix, SpringPrefix, ApolloPrefix, NacosPrefix}, func(prefix string) bool {
			return strings.HasPrefix(r.URL.Path, prefix)
		})
		if needsDatabase && !ready() {
			w.Header().Set("Retry-After", "1")
			writeError(w, r, model.Refuse(events.CodeUnavailable, "starting",
				"the server is starting and its database is not ready; try again"))
			return
		}
		next.ServeHTTP(w, r)
	})
}
