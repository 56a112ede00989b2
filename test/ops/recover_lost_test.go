//go:build stack

package ops

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/sluice/sluice/pkg/client"
	"github.com/sluice/sluice/pkg/events"
)

func TestRecoverReachesCachesOfNamespacesThatWereLost(t *testing.T) {
	onEachMode(t, func(t *testing.T, s *site) {
		restore := s.backUp()
		gone, remade := s.follow("gone", 200*time.Millisecond), s.follow("remade", time.Hour)
		asleep := client.NewCache(s.server.Admin, client.CacheConfig{App: "remade", Env: "prod"})
		for _, value := range []string{"1", "2", "lost"} {
			s.set("gone", "a", value)
			s.set("remade", "a", value)
		}
		s.awaitValues(append(gone, remade...), map[string]string{"a": "lost"})
		require.NoError(t, asleep.Refresh(t.Context()))

		restore()
		s.recover()
		s.start()
		s.awaitValues(gone, nil)
		_, err := s.server.Admin.Namespace(t.Context(), "gone", "prod", client.Read{})
		require.Equal(t, events.CodeNotFound, client.Code(err), "a read makes no namespace")

		s.set("gone", "b", "new")
		s.set("remade", "b", "new")
		require.NoError(t, asleep.Refresh(t.Context()))
		s.awaitValues(append(append(gone, remade...), asleep), map[string]string{"b": "new"})
	})
}
