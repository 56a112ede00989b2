package audit

import (
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/sluice/sluice/internal/model"
)

func TestRefusalsAreBoundedForEachPrincipalAndMinute(t *testing.T) {
	r, start := newRefusals(), time.Now()
	admits := func(name string, key int, after time.Duration) bool {
		_, ok := r.admit(model.AuditRecord{Actor: model.Actor{Name: name}, Key: fmt.Sprint(key)}, start.Add(after))
		return ok
	}
	require.True(t, admits("a", 0, 0))
	require.False(t, admits("a", 0, 59*time.Second), "a repeat")
	for key := 1; key < RefusalsPerMinute; key++ {
		require.True(t, admits("a", key, time.Second))
	}
	last, ok := r.admit(model.AuditRecord{Actor: model.Actor{Name: "a"}, Key: "one too many"}, start)
	require.True(t, ok)
	require.Contains(t, last.Detail, "are not recorded")
	require.False(t, admits("a", -1, time.Second))
	require.True(t, admits("b", 0, time.Second), "another principal")
	require.True(t, admits("a", 0, time.Minute), "the next minute")

	r.forget(model.AuditRecord{Actor: model.Actor{Name: "a"}, Key: "0"})
	require.True(t, admits("a", 0, time.Minute), "after a failed write")
}
