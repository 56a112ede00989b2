// Package keytest gives tests a master key, and data keys that are ready for use.
package keytest

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/sluice/sluice/internal/secret"
)

// Master is a master key's URL.
const Master = "base64key://c2x1aWNlLXRlc3Qta2V5LW51bWJlci1vbmUtMDAwMDE="

// New returns new data keys.
func New(t testing.TB) *secret.Keys {
	keys := new(secret.Keys)
	Unlock(t, keys)
	return keys
}

// Unlock makes keys new data keys, which are stored nowhere.
func Unlock(t testing.TB, keys *secret.Keys) {
	master, err := secret.OpenMaster(t.Context(), Master)
	require.NoError(t, err)
	wrapped, err := secret.NewWrapped(t.Context(), master)
	require.NoError(t, err)
	require.NoError(t, keys.Unwrap(t.Context(), wrapped, master))
}
