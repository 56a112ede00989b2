package notifier

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/sluice/sluice/internal/model"
	"github.com/sluice/sluice/internal/store"
	"github.com/sluice/sluice/pkg/events"
)

func TestOneWriteHoldsOneRevisionOfANamespace(t *testing.T) {
	changed := func(ref string, ns int64) store.Notice {
		return store.Notice{Topic: events.TopicConfigChanged, Ref: ref, Namespace: model.Namespace{ID: ns}}
	}
	completed := func(ref string) store.Notice { return store.Notice{Topic: events.TopicImportCompleted, Ref: ref} }
	require.Equal(t, [][]store.Notice{{changed("a", 1), changed("b", 2)}, {changed("b", 1)}},
		inWaves([]store.Notice{changed("a", 1), changed("b", 1), changed("b", 2)}))
	completions := []store.Notice{completed("a"), completed("b")}
	require.Equal(t, [][]store.Notice{completions}, inWaves(completions))

	var many []store.Notice
	for ns := range int64(noticesPerPass + 1) {
		many = append(many, changed("a", ns))
	}
	require.Equal(t, [][]store.Notice{many[:noticesPerPass]}, inWaves(append(many, changed("b", noticesPerPass))),
		"a revision does not overtake one that found no room")
}
