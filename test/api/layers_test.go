package api

import (
	"encoding/json"
	"fmt"
	"net/http"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sluice/sluice/pkg/events"
	"github.com/sluice/sluice/test/internal/nodetest"
)

func TestLayersAreListedWithWhatTheyOverrideAndNoSecret(t *testing.T) {
	r := start(t)
	r.Import(header+"application,base,a,1\nshop,base,a,2\nshop,prod,a,3\nshop,base,b,4\nshop,prod,db.password,hunter2\n", options{})
	var listed []string
	for page := (events.Layered{Page: events.Page[events.LayeredItem]{NextCursor: "&"}}); page.NextCursor != ""; {
		status, body := r.raw(nodetest.AdminToken, "GET /configs/shop/prod/layers?limit=1&cursor="+page.NextCursor, "")
		require.Equal(t, http.StatusOK, status, body)
		require.NotContains(t, body, "hunter2")
		page = events.Layered{}
		require.NoError(t, json.Unmarshal([]byte(body), &page))
		require.Len(t, page.Layers, 3)
		for _, v := range page.Items[0].Values {
			listed = append(listed, fmt.Sprint(v.Key, " ", v.App, "/", v.Env, " ", v.Masked))
		}
	}
	assert.Equal(t, []string{
		"a shop/prod false", "a shop/base false", "a application/base false", "b shop/base false", "db.password shop/prod true",
	}, listed)

	status, body := r.raw("writer", "GET /configs/shop/prod/layers", "")
	assert.Equal(t, http.StatusForbidden, status)
	assert.Contains(t, body, "no read grant on application/base")
}
