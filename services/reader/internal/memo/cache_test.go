package memo

import (
	"testing"

	"github.com/stretchr/testify/require"
)

func get(t *testing.T, c *Cache, key Key, bytes int) (*Entry, error) {
	return c.Get(t.Context(), key, func() error { return nil }, func(m *Meter) (any, error) { return nil, m.Add(bytes) })
}

func TestValuesInUseCountTowardTheBudget(t *testing.T) {
	c := New(40_000)
	var inUse []*Entry
	for _, slot := range []string{"a", "b", "c", "d"} {
		e, err := get(t, c, Key{Slot: slot}, 9000)
		require.NoError(t, err)
		inUse = append(inUse, e)
	}
	_, err := get(t, c, Key{Slot: "e"}, 9000)
	require.ErrorIs(t, err, ErrNoRoom)
	_, err = get(t, c, Key{Slot: "e"}, 10_000)
	require.ErrorIs(t, err, ErrTooLarge)
	c.Clear()
	require.Greater(t, c.Used(), int64(36_000))
	for _, e := range inUse {
		e.Release()
	}
	require.Zero(t, c.Used())
}

func TestABusySlotEvictsItsOwnPast(t *testing.T) {
	c := New(40_000)
	for _, key := range []Key{{"quiet", "1"}, {"busy", "1"}, {"busy", "2"}, {"busy", "3"}, {"busy", "4"}, {"busy", "5"}, {"busy", "6"}} {
		e, err := get(t, c, key, 9000)
		require.NoError(t, err)
		e.Release()
	}
	require.NotNil(t, c.Held(Key{"quiet", "1"}))
	require.LessOrEqual(t, c.Used(), int64(40_000))
}

func TestAPanicIsAnError(t *testing.T) {
	c := New(40_000)
	_, err := c.Get(t.Context(), Key{}, func() error { return nil }, func(*Meter) (any, error) { panic("on purpose") })
	require.ErrorContains(t, err, "on purpose")
	require.Zero(t, c.Used())
}
