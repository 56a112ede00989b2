// Package move copies the database of a data folder, row for row, into an empty one on MySQL.
package move

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/sluice/sluice/internal/model"
	"github.com/sluice/sluice/internal/secret"
	"github.com/sluice/sluice/internal/store"
	"github.com/sluice/sluice/internal/store/db"
	"github.com/sluice/sluice/internal/store/health"
	"github.com/sluice/sluice/internal/store/instances"
)

var (
	// ownTables belong to an installation's processes and keys, and are not copied.
	ownTables = []string{"data_keys", "duties", "instances", "moves", "trackers"}
	// startTables may have rows in an installation that has only been started. The folder's take their place.
	startTables = []string{"followers", "recorded_settings", "recovery"}
)

func copiedTables() []string {
	return slices.DeleteFunc(slices.Clone(health.Tables), func(name string) bool { return slices.Contains(ownTables, name) })
}

// State is how far the move into an installation has come.
type State struct {
	// Source stands for the content of the folder. It is empty if no move has begun.
	Source   string
	Finished bool
}

// StateOf reads it.
func StateOf(ctx context.Context, s *store.Store) (State, error) {
	state, err := db.One(ctx, s.DB.Conn, func(m *State) []any { return []any{&m.Source, &m.Finished} }, "SELECT source, finished FROM moves")
	if err == nil {
		return *state, nil
	} else if errors.Is(err, store.ErrNotFound) {
		err = nil
	}
	return State{}, err
}

// Begin marks an installation as being filled, so that no service starts on it, and gives it keys that open what is to come.
func Begin(ctx context.Context, to *store.Store, source string, keys secret.Wrapped) error {
	return to.DB.Write(ctx, "move", func(t *db.Tx) error {
		if err := needUnused(ctx, t.Conn); err != nil {
			return err
		}
		for _, table := range startTables {
			if err := t.Exec(ctx, "DELETE FROM "+table); err != nil {
				return err
			}
		}
		// The records of its own starts stay, out of the way of the folder's.
		if err := t.Exec(ctx, "UPDATE audit SET id = -id, once_key = NULL"); err != nil {
			return err
		}
		if err := t.Exec(ctx, "UPDATE data_keys SET for_values = ?, for_streams = ?", keys.Values, keys.Streams); err != nil {
			return err
		}
		return t.Exec(ctx, "INSERT INTO moves (id, source, finished) VALUES (1, ?, FALSE)", source)
	})
}

func needUnused(ctx context.Context, c db.Conn) error {
	for _, table := range copiedTables() {
		if table == "audit" || slices.Contains(startTables, table) {
			continue
		}
		if hasRows, err := db.Value[bool](ctx, c, "SELECT 1 FROM "+table+" LIMIT 1"); err != nil {
			return err
		} else if hasRows {
			return fmt.Errorf("the target already has data, in its table %s; give SLUICE_MYSQL_DSN an empty database", table)
		}
	}
	isServed, err := db.Value[bool](ctx, c, `SELECT 1 FROM duties WHERE seq IN (?, ?) AND due_at > {now}
		UNION ALL SELECT 1 FROM trackers WHERE seen_at > {now} - ? LIMIT 1`,
		store.OutboxDuty, store.RolloutDuty, instances.TrackerTTL.Milliseconds())
	if isServed {
		return errors.New("services are running on the target, and would serve half a copy; stop them all, and wait half a minute")
	}
	return err
}

// Finish lets services start.
func Finish(ctx context.Context, to *store.Store) error {
	return to.DB.Write(ctx, "move", func(t *db.Tx) error {
		if err := t.Exec(ctx, "UPDATE moves SET finished = TRUE"); err != nil {
			return err
		}
		return store.AddAudit(ctx, t.Conn, model.AuditRecord{Action: "move"})
	})
}
