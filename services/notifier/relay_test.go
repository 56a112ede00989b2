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
	require.Equal(t, []store.Notice{changed("a", 1), changed("b", 2)},
		firstOfEachNamespace([]store.Notice{changed("a", 1), changed("b", 1), changed("b", 2)}))
	completions := []store.Notice{completed("a"), completed("b")}
	require.Equal(t, completions, firstOfEachNamespace(completions))
}
