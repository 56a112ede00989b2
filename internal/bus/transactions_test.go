//go:build stack

package bus_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestAbortedTransactionsAreNotDelivered(t *testing.T) {
	t.Parallel()
	r := newRig(t, 1)
	require.NoError(t, r.EnsureTopics(t.Context()))
	got, _ := collect(t, r) // it is reading while the transactions are open
	r.awaitAppliers(1, 0)
	// The large records spread one transaction over several fetches.
	r.java("", strings.Fields(`interleave
		a:begin a:aborted b:begin b:1 a:large a:large a:large b:2 a:abort
		a:begin a:3 b:commit b:begin b:aborted a:4 a:commit b:abort
		a:begin a:aborted a:abort`)...)
	for _, want := range []string{"1", "2", "3", "4"} {
		payload := receive(t, got).Payload
		require.Equal(t, want, string(payload[:min(len(payload), 20)]))
	}
	r.awaitAppliers(1, 0)
	require.Empty(t, got)
}
