package clients

import (
	"io"
	"net/http"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/sluice/sluice/internal/auth"
	"github.com/sluice/sluice/internal/settings"
	"github.com/sluice/sluice/pkg/events"
	"github.com/sluice/sluice/test/internal/nodetest"
	"github.com/sluice/sluice/test/wait"
)

const header = "app,env,key,value\n"

// startNode starts an embedded node with two layers, one of which holds a secret. Each principal's token is its name.
func startNode(t *testing.T) *nodetest.Node {
	shared := auth.Grant{App: "application", Env: "base", Allow: []auth.Action{auth.Read}}
	own := func(action auth.Action) auth.Grant {
		return auth.Grant{App: "billing", Env: "prod", Allow: []auth.Action{action}}
	}
	node := nodetest.Start(t, func(s *settings.Settings) {
		for name, grants := range map[string][]auth.Grant{
			"full":        {shared, own(auth.Reveal)},
			"no-reveal":   {shared, own(auth.Read)},
			"own-only":    {own(auth.Reveal)},
			"shared-only": {shared},
		} {
			s.Principals = append(s.Principals, auth.Principal{Name: name, Tokens: []string{auth.Hash(name)}, Grants: grants})
		}
	})
	imp := node.Import(header+"application,base,t.size,1\nbilling,prod,t.size,2\nbilling,prod,t.password,hunter2\n", events.ImportOptions{})
	require.Equal(t, events.Success, imp.Status)
	return node
}

type answer struct {
	status int
	header http.Header
	body   string
}

func fetch(url string, header http.Header) (answer, error) {
	request, err := http.NewRequest(http.MethodGet, url, nil)
	if err != nil {
		return answer{}, err
	}
	request.Header = header
	request.Close = true
	response, err := (&http.Client{Timeout: wait.Patience}).Do(request)
	if err != nil {
		return answer{}, err
	}
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	return answer{response.StatusCode, response.Header, string(body)}, err
}
