//go:build stack

package store_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sluice/sluice/internal/store"
	"github.com/sluice/sluice/test/stacktest"
)

func TestASessionIsTheSameWhateverTheDSNSets(t *testing.T) {
	t.Parallel()
	open := func(dsn string) *store.Store { return newStore(t, openMySQL(t, dsn, 1)) }
	ask := func(s *store.Store, expression string) (value string) {
		require.NoError(t, s.DB.Row(t.Context(), "SELECT "+expression).Scan(&value))
		return value
	}
	dsn := stacktest.MySQL(t)
	plain := open(dsn)
	odd := []string{
		"sql_select_limit=1", "sql_safe_updates=1", "max_join_size=1", "sql_big_selects=0", "sql_auto_is_null=1", "unique_checks=0",
		"completion_type=1", "autocommit=0", "max_sort_length=8", "group_concat_max_len=4", "sql_mode=ANSI",
		"character_set_results=latin1", "collation_connection=latin1_bin",
	}
	if strings.Contains(ask(plain, "VERSION()"), "MariaDB") {
		odd = append(odd, "max_statement_time=9", "tx_read_only=1", "tx_isolation=3")
	} else {
		odd = append(odd, "max_execution_time=9000", "transaction_read_only=1", "transaction_isolation=3")
	}
	s := open(dsn + "?" + strings.Join(odd, "&"))
	for _, setting := range odd {
		name, _, _ := strings.Cut(setting, "=")
		assert.Equal(t, ask(plain, "@@"+name), ask(s, "@@"+name), name)
	}
	require.NoError(t, s.Migrate(t.Context()))
}
