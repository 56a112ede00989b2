package api

import (
	"encoding/json"
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sluice/sluice/internal/render"
	"github.com/sluice/sluice/pkg/client"
	"github.com/sluice/sluice/pkg/events"
)

func (r *rig) editList(token string, edit events.ListEdit) *events.Import {
	edit.Elements = append([]events.ListElement{}, edit.Elements...)
	status, answer := r.raw(token, "POST /lists", string(must(json.Marshal(edit))(r.t)))
	require.Equal(r.t, http.StatusAccepted, status, answer)
	imp := &events.Import{}
	return r.settle(imp, json.Unmarshal([]byte(answer), imp))
}

func TestAListIsEditedAsAWholeAndItsElementsKeepTheirSecrets(t *testing.T) {
	r := start(t)
	yaml := "users:\n- {name: ann, port: 1, password: one}\n- {name: bo, port: 2, password: two}\nusersMax: 3\n"
	r.settle(r.Admin.Import(r.ctx, client.Upload{Name: "a.yml", Content: strings.NewReader(yaml), Options: options{App: "shop", Env: "prod"}}))
	edit := events.ListEdit{App: "shop", Env: "prod", Key: "users", Revision: 1, Elements: []events.ListElement{
		{From: new(1), Values: map[string]string{".port": "22"}},
		{From: new(0)},
		{Values: map[string]string{".name": "cy", ".port": "3", ".password": "three"}},
	}}
	preview, overtaken := r.editList("writer", edit), r.editList("writer", events.ListEdit{App: "shop", Env: "prod", Key: "users", Revision: 1})
	require.Equal(t, events.Previewed, preview.Status, preview.Errors)
	_, changes := r.raw("writer", "GET /imports/"+preview.ID+"/changes", "")
	assert.NotRegexp(t, `"(one|two|three)"`, changes)
	r.set("shop", "prod", "usersMax", "4")
	require.Equal(t, events.Success, r.settle(r.As("writer").Apply(r.ctx, preview.ID)).Status)
	assert.JSONEq(t, `{"usersMax": 4, "users": [{"name": "bo", "port": 22, "password": "two"},
		{"name": "ann", "port": 1, "password": "one"}, {"name": "cy", "port": 3, "password": "three"}]}`, r.nested(render.JSON))

	requireCode(t, events.CodeStale)(r.Admin.Apply(r.ctx, overtaken.ID))
	assert.Equal(t, []string{"list_changed"}, []string{r.editList("writer", edit).Errors[0].Code})
	edit.Revision, edit.Elements = 3, []events.ListElement{{From: new(0)}, {From: new(0)}}
	assert.Equal(t, "no_such_element", r.editList("writer", edit).Errors[0].Code, "a secret cannot be copied to a second element")

	// An element that is added after the preview would be left beyond a gap.
	edit.Elements = nil
	emptying := r.editList("writer", edit)
	r.set("shop", "prod", "users[3].name", "di")
	assert.Equal(t, events.Failed, r.settle(r.Admin.Apply(r.ctx, emptying.ID)).Status)
	edit.Revision = 4
	r.settle(r.Admin.Apply(r.ctx, r.editList("writer", edit).ID))
	assert.JSONEq(t, `{"usersMax": 4, "users": []}`, r.nested(render.JSON))
	edit.Revision, edit.Elements = 5, []events.ListElement{{Values: map[string]string{"": "ann"}}}
	r.settle(r.Admin.Apply(r.ctx, r.editList("writer", edit).ID))
	assert.JSONEq(t, `{"usersMax": 4, "users": ["ann"]}`, r.nested(render.JSON))
}
