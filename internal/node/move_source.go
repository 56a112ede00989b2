package node

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"log/slog"
	"os"
	"path/filepath"

	"github.com/gofrs/flock"
	"github.com/prometheus/client_golang/prometheus"

	"github.com/sluice/sluice/internal/secret/sealing"
	"github.com/sluice/sluice/internal/settings"
	"github.com/sluice/sluice/internal/store/db"
)

// readFolder opens a data folder to be copied. It keeps servers and commands out until it is closed, and writes nothing there.
// The node's master key is the one that has opened the folder's data keys: its own, or else one of masters.
func readFolder(ctx context.Context, dir string, masters settings.Secrets, log *slog.Logger) (_ *Node, err error) {
	n := &Node{Log: log, Metrics: prometheus.NewRegistry()}
	defer func() {
		if err != nil {
			err = errors.Join(err, n.Close())
		}
	}()
	if n.Settings.DataDir, err = filepath.Abs(dir); err != nil {
		return nil, err
	}
	dir = n.Settings.DataDir
	if _, err := os.Stat(filepath.Join(dir, databaseFile)); err != nil {
		return nil, fmt.Errorf("%w; name the data folder, which has the file %s", err, databaseFile)
	}
	lock := flock.New(filepath.Join(dir, lockFile), flock.SetFlag(os.O_RDONLY))
	n.OnClose(lock.Unlock)
	if locked, err := lock.TryLock(); !locked && !errors.Is(err, fs.ErrNotExist) {
		return nil, errors.Join(err, fmt.Errorf("%s is being served or used; stop `sluice serve` there first. Applications keep what they have", dir))
	}
	errUnready := fmt.Errorf("%s is of an earlier release, or its server was killed; bring it up to date first, by running "+
		"`sluice get` with SLUICE_DATA_DIR=%[1]s and without SLUICE_MYSQL_DSN", dir)
	if journal, err := os.Stat(filepath.Join(dir, databaseFile+"-wal")); err == nil && journal.Size() > 0 {
		return nil, errUnready
	}
	if err := errors.Join(n.keepStore(db.ReadSQLite(filepath.Join(dir, databaseFile))), n.readFolderKey(dir)); err != nil {
		return nil, err
	}
	switch have, want, err := n.Store.SchemaVersion(ctx); {
	case err != nil:
		return nil, err
	case have > want:
		return nil, fmt.Errorf("%s is of a later release; move it with that one", dir)
	case have < want:
		return nil, errUnready
	}
	for _, key := range []string{n.Settings.Secrets.Key, masters.OldKey, masters.Key} {
		n.Settings.Secrets.Key = key
		if _, err := sealing.Unlock(ctx, n.Store, n.Settings.Secrets); err == nil && !n.Store.Keys().Unlocked() {
			return nil, errUnready
		} else if err == nil {
			return n, nil
		}
	}
	return nil, fmt.Errorf("no key opens the secrets of %s; put its file %s back, or set SLUICE_SECRETS_OLD_KEY to its key", dir, keyFile)
}

// fingerprint stands for the content of a folder's database.
func (n *Node) fingerprint() (string, error) {
	file, err := os.Open(filepath.Join(n.Settings.DataDir, databaseFile))
	if err != nil {
		return "", err
	}
	defer file.Close()
	hash := sha256.New()
	_, err = io.Copy(hash, file)
	return fmt.Sprintf("%x", hash.Sum(nil)), err
}
