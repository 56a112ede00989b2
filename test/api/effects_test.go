package api

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sluice/sluice/internal/settings"
	"github.com/sluice/sluice/pkg/client"
	"github.com/sluice/sluice/pkg/events"
)

const effectLayers = header + `application,base,timeout,30
application,base,api.token,hunter2
mysql,base,hosts[0],dev1
mysql,base,hosts[1],dev2
shop,base,sluice.include,"application, mysql"
shop,base,pool,5
shop,prod,pool,50
shop,prod,timeout,3
shop,prod,api.token,other
shop,dev,debug,true
billing,prod,pool,7
apart,base,sluice.include,
apart,prod,pool,1
`

func messagesOf(effects []events.Effect) (all []string) {
	for _, effect := range effects {
		all = append(all, effect.Message)
	}
	return all
}

func TestAPreviewSaysWhatApplicationsWillReceive(t *testing.T) {
	r := start(t)
	r.Import(effectLayers, options{})
	const fallsBack = "without timeout in shop/prod, it comes from a lower layer: application/base"
	for rows, want := range map[string][]string{
		"shop,dev,debug,false,": {"the change reaches shop/dev"},
		"mysql,base,user,u,":    {"the change reaches mysql/base, shop/dev, shop/prod"},
		"application,base,timeout,60,": {
			"the change reaches billing/prod, mysql/base, shop/dev, shop/prod",
			"the change to timeout in application/base is hidden by a higher layer: shop/prod",
		},
		"shop,default,pool,6,": {
			"the change reaches shop/dev, shop/prod", "the change to pool in shop/default is hidden by a higher layer: shop/prod",
		},
		"shop,prod,timeout,,delete": {"the change reaches shop/prod", fallsBack + `, where it is "30"`},
		"shop,prod,api.token,,delete": {
			"the change reaches shop/prod",
			"without api.token in shop/prod, it comes from a lower layer: application/base, where it is a secret",
		},
		"shop,prod,hosts[0],prod1,": {
			"the change reaches shop/prod", "the list hosts in shop/prod replaces the whole list of a lower layer: mysql/base",
		},
		// The import's own rows count.
		"shop,prod,timeout,,delete\napplication,base,timeout,60,": {
			"the change reaches billing/prod, mysql/base, shop/dev, shop/prod", fallsBack,
		},
	} {
		preview := r.Import("app,env,key,value,action\n"+rows+"\n", options{DryRun: true})
		assert.Equal(t, want, messagesOf(preview.Effects), rows)
	}
}

func TestEffectsNameOnlyWhatTheirReaderMayRead(t *testing.T) {
	r := start(t)
	r.Import(effectLayers, options{})
	preview := r.Import("app,env,key,value,action\nshop,prod,timeout,,delete\n", options{DryRun: true})
	require.Equal(t, "30", *preview.Effects[1].Value)
	_, body := r.raw("reader", "GET /imports/"+preview.ID, "")
	require.Contains(t, body, "it comes from a lower layer: 1 that you may not read")
	require.NotContains(t, body, "application/base")

	// A value is looked up when it is shown.
	must(r.Admin.Set(r.ctx, "application", "base", "timeout", events.Edit{Value: "30", Secret: new(true)}, client.AnyVersion))(t)
	require.Nil(t, r.settle(preview, nil).Effects[1].Value)
}

func TestAnEditAndAProposalHaveEffects(t *testing.T) {
	r := start(t, protected, func(s *settings.Settings) { s.Protect = s.Protect[:1] })
	r.publishApproved(strings.TrimPrefix(effectLayers, header))
	require.Nil(t, r.set("shop", "dev", "pool", "9").Effects)
	deleted := must(r.Admin.Delete(r.ctx, "shop", "dev", "pool", client.AnyVersion))(t)
	require.Contains(t, messagesOf(*deleted.Effects), `without pool in shop/dev, it comes from a lower layer: shop/base, where it is "5"`)

	const hidden = "the change to pool in shop/base is hidden by a higher layer: shop/prod"
	_, err := r.As("ann").Set(r.ctx, "shop", "base", "pool", events.Edit{Value: "6"}, client.AnyVersion)
	var proposed *client.ProposedError
	require.ErrorAs(t, err, &proposed)
	require.Contains(t, messagesOf(proposed.Import.Effects), hidden)
	require.Contains(t, messagesOf(r.propose("ann", "shop,base,pool,7\n", options{}).Effects), hidden)
}

func TestEffectsAreBounded(t *testing.T) {
	r := start(t)
	r.Import(header+manyRows("shop", 100, "v"), options{})
	effects := r.Import(header+strings.ReplaceAll(manyRows("shop", 100, "w"), ",prod,", ",base,"), options{DryRun: true}).Effects
	require.Len(t, effects, 1+20+1)
	require.Equal(t, events.EffectMore, effects[21].Kind)
}

func TestALargePreviewSeesEveryRow(t *testing.T) {
	r := start(t)
	r.Import(header+"shop,prod,key.004999,own\napplication,base,key.004998,beneath\n", options{})
	must(r.Admin.Set(r.ctx, "shop", "dev", "key.000007", events.Edit{Value: "1", Secret: new(true)}, client.AnyVersion))(t)
	value := strings.Repeat("v", 200)
	rows := manyRows("first", 10, value) + strings.ReplaceAll(manyRows("shop", 5000, value), ",prod,", ",base,") +
		"shop,dev.eu,key.000007,over a secret\n"

	repeated := r.Import(header+rows+"shop,base,key.002000,again\n", options{})
	require.Equal(t, []string{"2012 duplicate_key", "5013 duplicate_key"}, codes(repeated))

	preview := r.Import(header+rows, options{DryRun: true})
	require.True(t, must(r.Store.Import(r.ctx, preview.ID))(t).Large)
	assert.Contains(t, messagesOf(preview.Effects), "the change to key.004999 in shop/base is hidden by a higher layer: shop/prod")
	require.Equal(t, events.Counts{Total: 5011, Added: 5011}, r.settle(r.Admin.Apply(r.ctx, preview.ID)).Counts)
	assert.Len(t, r.values("shop", "base"), 5000)
	assert.True(t, must(r.Admin.Item(r.ctx, "shop", "dev.eu", "key.000007", client.Read{}))(t).Secret)
}
