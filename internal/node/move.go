package node

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"

	"github.com/sluice/sluice/internal/blobs"
	"github.com/sluice/sluice/internal/secret/sealing"
	"github.com/sluice/sluice/internal/settings"
	"github.com/sluice/sluice/internal/store/move"
)

// Moved is what Move has copied and checked.
type Moved struct {
	Rows  int `json:"rows"`
	Files int `json:"files"`
	// Already is true if an earlier run had finished.
	Already bool `json:"already,omitempty"`
}

// Progress hears how far a step has come.
type Progress func(step string, done, total int)

// counter returns a function that adds to what a step has done.
func (p Progress) counter(step string, total int) func(int) {
	done := 0
	return func(more int) {
		done += more
		p(step, done, total)
	}
}

// Move runs `sluice migrate --from-data-dir`: it copies a data folder into the empty installation that the settings name.
func Move(ctx context.Context, s settings.Settings, dir string, progress Progress, log *slog.Logger) (moved Moved, err error) {
	if s.Embedded() || s.BlobURL == "" {
		return moved, errors.New("run it with the new installation's settings: " +
			"SLUICE_MYSQL_DSN, SLUICE_KAFKA_BROKERS, SLUICE_BLOB_URL and SLUICE_SECRETS_KEY")
	}
	from, err := readFolder(ctx, dir, s.Secrets, log)
	if err != nil {
		return moved, err
	}
	defer from.Close()
	to, err := visit(ctx, s, log)
	if err != nil {
		return moved, err
	}
	defer to.Close()
	state, err := to.beginMove(ctx, from)
	if err != nil || state.Finished {
		return Moved{Already: state.Finished}, err
	}
	if moved, err = to.copyFrom(ctx, from, progress); err != nil {
		return moved, fmt.Errorf("%w\nThe folder is unchanged. Run the same command again to go on", err)
	}
	if now, err := from.fingerprint(); err != nil || now != state.Source {
		return moved, errors.Join(err, errOtherSource)
	}
	return moved, move.Finish(ctx, to.Store)
}

var errOtherSource = errors.New("the target holds a copy of another folder, or of this one before it changed; " +
	"give SLUICE_MYSQL_DSN an empty database")

// beginMove returns the state of the move from a folder, which it begins unless that has been done.
func (n *Node) beginMove(ctx context.Context, from *Node) (state move.State, err error) {
	source, err := from.fingerprint()
	if err := errors.Join(err, n.needKey()); err != nil {
		return state, err
	}
	byOldKey, err := n.unlock(ctx)
	if err != nil {
		return state, err
	} else if byOldKey {
		return state, errors.New("the target is still under SLUICE_SECRETS_OLD_KEY; run `sluice rekey` first")
	}
	switch state, err = move.StateOf(ctx, n.Store); {
	case err != nil, state.Source == source:
		return state, err
	case state.Source != "":
		return move.State{}, errOtherSource
	}
	keys, err := sealing.Adopt(ctx, n.Store, n.Settings.Secrets.Key, from.Store, from.Settings.Secrets.Key)
	if err != nil {
		return state, err
	}
	return move.State{Source: source}, move.Begin(ctx, n.Store, source, keys)
}

func (n *Node) copyFrom(ctx context.Context, from *Node, progress Progress) (moved Moved, err error) {
	folder := os.DirFS(filepath.Join(from.Settings.DataDir, "blobs"))
	keys, keysErr := blobs.KeysIn(folder)
	tables, err := move.TablesOf(ctx, from.Store)
	if err := errors.Join(keysErr, err); err != nil {
		return moved, err
	}
	moved = Moved{Rows: tables.Rows(), Files: len(keys)}
	for i, key := range keys {
		if err := n.Blobs.CopyFrom(ctx, folder, key); err != nil {
			return moved, fmt.Errorf("copy the files: %w", err)
		}
		progress("copying files", i+1, len(keys))
	}
	if err := tables.Copy(ctx, from.Store, n.Store, progress.counter("copying rows", moved.Rows)); err != nil {
		return moved, err
	}
	return moved, tables.Check(ctx, from.Store, n.Store, progress.counter("checking rows", moved.Rows))
}

// needWhole refuses an installation that holds only a part of a data folder.
func (n *Node) needWhole(ctx context.Context) error {
	state, err := move.StateOf(ctx, n.Store)
	if state.Source != "" && !state.Finished {
		return errors.New("this database holds an unfinished copy of a data folder; " +
			"let `sluice migrate --from-data-dir` finish, or run it again")
	}
	return err
}
