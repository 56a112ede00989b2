package api

import (
	"fmt"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/sluice/sluice/internal/blobs"
	"github.com/sluice/sluice/internal/bus"
	"github.com/sluice/sluice/internal/settings"
	"github.com/sluice/sluice/pkg/client"
	"github.com/sluice/sluice/pkg/events"
	"github.com/sluice/sluice/test/wait"
)

// secrets lists the secret keys of a namespace.
func (r *rig) secrets(app, env string) (keys []string) {
	for _, item := range must(r.Admin.Namespace(r.ctx, app, env, client.Read{}))(r.t).Items {
		if item.Secret {
			keys = append(keys, item.Key)
		}
	}
	return keys
}

func (r *rig) changes(token, id string) (lines []string) {
	for _, d := range must(r.As(token).Changes(r.ctx, id, false, client.Paging{}))(r.t).Items {
		lines = append(lines, strings.TrimSpace(fmt.Sprint(d.Key, " ", d.Outcome, " ", d.SecretChange)))
	}
	return lines
}

const withSecret = "app,env,key,value,secret\n"

func TestAnOverrideOfASecretIsASecretByEveryWay(t *testing.T) {
	r := start(t)
	r.Import(withSecret+"application,base,shared,1,true\nbilling,base,own,1,true\nmysql,prod,login,1,true\nbilling,qa,aside,1,true\n", options{})

	edited := r.set("billing", "edit", "shared", "2")
	require.True(t, edited.Masked)
	require.Contains(t, edited.Warning, "one in a lower layer")

	completions := follow[events.Import](r, bus.ImportCompleted)
	r.request(erp, "1", `{"app":"billing","env":"event","items":[{"key":"own","value":"2"},{"key":"aside","value":"2"}]}`)
	wait.Until(t, "the event is published", func() bool { return len(completions.await(0)) > 0 && r.values("billing", "event") != nil })
	require.Equal(t, []string{"own"}, r.secrets("billing", "event"))

	imp := r.Import(withSecret+"billing,base,sluice.include,mysql,\nbilling,prod,login,2,\nbilling,base,new,1,true\nbilling,prod,new,2,\n"+
		"billing,prod,own,2,\n"+strings.ReplaceAll(manyRows("billing", 600, "v"), "\n", ",\n"), options{})
	require.Contains(t, imp.WarningCodes, "made_secret")
	require.Equal(t, []string{"login", "new", "own"}, r.secrets("billing", "prod"))

	r.Import(withSecret+"billing,open,own,2,false\n", options{})
	require.Empty(t, r.secrets("billing", "open"))
	promoted := r.settle(r.Admin.Promote(r.ctx, events.Promotion{App: "billing", From: "open", To: "next"}))
	require.Equal(t, 1, promoted.Counts.Skipped)
}

func TestCredentialsAreSecretAndThePreviewSaysWhy(t *testing.T) {
	r := start(t, func(s *settings.Settings) { s.Import.SecretKeys = []string{"*.pin"} })
	r.set("shop", "prod", "url", "jdbc:mysql://h/db")
	preview := r.Import(header+"shop,prod,url,jdbc:mysql://u:PW@h/db\nshop,prod,api.token[0],PW\nshop,prod,card.pin,1\nshop,prod,db.password,PW\n"+
		"shop,prod,token.expire-seconds,60\nshop,prod,other.url,https://h/db\nstore.db.password,prod,content,PW\n", options{DryRun: true})
	said := strings.Join(preview.Warnings, "\n")
	require.Contains(t, said, "named like credentials (2, the first being shop/prod api.token[0])")
	require.Contains(t, said, "hold a password or a private key (1, the first being shop/prod url)")
	r.settle(r.Admin.Apply(r.ctx, preview.ID))
	require.Equal(t, []string{"api.token[0]", "card.pin", "db.password", "url"}, r.secrets("shop", "prod"))
	require.Equal(t, []string{"content"}, r.secrets("store.db.password", "prod"))

	require.Contains(t, r.Import(withSecret+"shop,dev,url,redis://:demo@h,false\n", options{}).WarningCodes, "public_credentials")
	require.Empty(t, r.secrets("shop", "dev"))
}

func TestNoRollbackOrRestoreMakesASecretPublic(t *testing.T) {
	r := start(t)
	r.set("shop", "prod", "login", "first")
	hidden := r.Import(withSecret+"shop,prod,login,second,true\n", options{})
	undone := r.settle(r.Admin.Rollback(r.ctx, hidden.ID, client.FollowUp{}))
	require.Contains(t, undone.WarningCodes, "secrets_stay")
	require.Equal(t, "first", r.values("shop", "prod")["login"])
	require.Equal(t, []string{"login"}, r.secrets("shop", "prod"))

	r.set("shop", "prod", "login", "third")
	r.settle(r.Admin.Apply(r.ctx, r.settle(r.Admin.Restore(r.ctx, events.Restoration{App: "shop", Env: "prod", Revision: 1})).ID))
	require.Equal(t, "first", r.values("shop", "prod")["login"])
	require.Equal(t, []string{"login"}, r.secrets("shop", "prod"))
}

func TestABlankDoesNotWipeASecretUnlessForced(t *testing.T) {
	r := start(t)
	r.Import(header+"shop,prod,a.password,1\nshop,prod,b.password,2\nshop,prod,c.password,3\nshop,prod,d.password,4\n", options{})
	require.Equal(t, []string{"2 empties_secret"}, codes(r.Import(header+"shop,prod,a.password,\n", options{})))
	yaml := client.Upload{Name: "a.yml", Content: strings.NewReader("a:\n  password:\n"), Options: options{App: "shop", Env: "prod"}}
	require.Equal(t, []string{"2 empties_secret"}, codes(r.settle(r.Admin.Import(r.ctx, yaml))))
	_, err := r.Admin.Set(r.ctx, "shop", "prod", "a.password", events.Edit{Value: " "}, client.AnyVersion)
	require.ErrorContains(t, err, "--force")

	file := "app,env,key,value,description\nshop,prod,a.password,,x\nshop,prod,b.password,new,x\nshop,prod,c.password,******,x\n" +
		"shop,prod,d.password,4,x\n"
	guessed := r.settle(r.As("writer").Import(r.ctx, upload(file, options{Force: true, DryRun: true})))
	require.Equal(t, "d.password updated replaced", r.changes("writer", guessed.ID)[3], "a right guess looks like a wrong one")

	want := []string{"a.password updated emptied", "b.password updated replaced", "c.password updated kept", "d.password updated kept"}
	preview := r.Import(file, options{Force: true, DryRun: true})
	require.Equal(t, want, r.changes("reader", preview.ID))
	r.settle(r.Admin.Apply(r.ctx, preview.ID))
	require.Equal(t, want, r.changes("reader", preview.ID))
	history := must(r.As("reader").History(r.ctx, "shop", "prod", "a.password", false, client.Paging{Limit: 1}))(t)
	require.Equal(t, events.SecretEmptied, history.Items[0].SecretChange)
	_, report := r.raw("reader", "POST /reports/export", `{"reportCode":"CONFIG_CHANGES","format":"csv","fields":["key","secretChange"]}`)
	require.Contains(t, report, "a.password,emptied\r\nb.password,replaced\r\nc.password,kept\r\nd.password,kept\r\na.password,\r\n")
}

func TestAReplacementNeverChangesAPartOfAPassword(t *testing.T) {
	r := start(t)
	r.Import(header+"shop,prod,a.password,orders123\nshop,prod,b.password,orders1234\nshop,prod,url,mysql://orders123x:orders123@h\n"+
		"shop,prod,note,orders1234\n", options{})
	asked := events.Replacement{Old: "orders123", New: "NewPw9", Reveal: true, Key: "*.password"}
	require.Equal(t, []string{"a.password updated replaced"}, r.changes("reader", r.settle(r.Admin.Replace(r.ctx, asked)).ID))
	asked.Key = ""
	preview := r.settle(r.Admin.Replace(r.ctx, asked))
	require.Equal(t, []string{"secrets_replaced", "secrets_replaced", "secrets_left"}, preview.WarningCodes)
	r.settle(r.Admin.Apply(r.ctx, preview.ID))
	require.Equal(t, map[string]string{"a.password": "NewPw9", "b.password": "orders1234", "url": "mysql://orders123x:NewPw9@h", "note": "NewPw94"},
		r.values("shop", "prod"))
}

func TestASenderReadsOnlyItsOwnFolderOfTheInbox(t *testing.T) {
	r := start(t, func(s *settings.Settings) { s.Principals[3].Sources = []string{"toy"} })
	completions := follow[events.Import](r, bus.ImportCompleted)
	for _, key := range []string{"top.csv", "erp/own.csv"} {
		require.NoError(t, r.Blobs.WriteAll(r.ctx, blobs.Inbox+key, []byte("key,value\ndb.password,PW\n"), nil))
	}
	for i, c := range []struct {
		source, app, file string
		want              events.Status
	}{
		{"toy", "other", "erp/own.csv", events.Failed}, {"toy", "other", "stranger/../erp/own.csv", events.Failed},
		{"toy", "other", "top.csv", events.Failed}, {erp, "billing", "top.csv", events.Failed}, {erp, "billing", "inbox/erp/own.csv", events.Success},
	} {
		r.request(c.source, strconv.Itoa(i), fmt.Sprintf(`{"app":%q,"env":"prod","file":%q}`, c.app, c.file))
		require.Equal(t, c.want, completions.await(i + 1)[i].data.Status, c)
	}
	require.Contains(t, completions.await(1)[0].data.ErrorMessage, "inbox/stranger/")
}
