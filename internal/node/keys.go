package node

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/sluice/sluice/internal/secret"
	"github.com/sluice/sluice/internal/secret/sealing"
	"github.com/sluice/sluice/internal/store"
)

var errKeyNeeded = errors.New(`SLUICE_SECRETS_KEY is not set, and secrets are never stored without a key; ` +
	`give every service the installation's key. If it has none yet, make one with: echo "base64key://$(openssl rand -base64 32)" ` +
	`and keep a copy, because a lost key is lost secrets`)

// needKey refuses a production node that has no master key.
func (n *Node) needKey() error {
	if n.Settings.Secrets.Key == "" && !n.Settings.Embedded() {
		return errKeyNeeded
	}
	return nil
}

// readFolderKey takes a data folder's master key, if it has one. Beside a key that is set, it is the one to move away from.
func (n *Node) readFolderKey(dir string) error {
	file := filepath.Join(dir, keyFile)
	content, err := os.ReadFile(file)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil {
		return fmt.Errorf("read the master key: %w", err)
	}
	key := strings.TrimSpace(string(content))
	if secret.CheckMaster(key) != nil {
		return fmt.Errorf("%s does not hold a master key; put it back from a backup", file)
	}
	switch masters := &n.Settings.Secrets; {
	case masters.Key == "":
		masters.Key = key
	case masters.OldKey == "":
		masters.OldKey = key
	}
	return nil
}

// makeFolderKey gives a data folder a master key, which is on the disk before anything is sealed under it.
func (n *Node) makeFolderKey() error {
	file, err := os.OpenFile(filepath.Join(n.Settings.DataDir, keyFile), os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return fmt.Errorf("make the master key: %w", err)
	}
	n.Settings.Secrets.Key = secret.NewLocalMaster()
	_, err = file.WriteString(n.Settings.Secrets.Key + "\n")
	if err := errors.Join(err, file.Sync(), file.Close()); err != nil {
		return fmt.Errorf("make the master key: %w", errors.Join(err, os.Remove(file.Name())))
	}
	return nil
}

// unlock opens the data keys, or makes the first, and brings the schema up to date. It tries the master key
// first, so that a wrong one changes nothing. byOldKey is true if it was the old master key that opened them.
func (n *Node) unlock(ctx context.Context) (byOldKey bool, err error) {
	if byOldKey, err = sealing.Unlock(ctx, n.Store, n.Settings.Secrets); err != nil {
		return false, err
	}
	err = n.Migrate(ctx)
	if _, newer := errors.AsType[*store.SchemaError](err); newer {
		return false, err
	} else if err != nil {
		return false, fmt.Errorf("prepare the database: %w; `sluice doctor` may name the fix", err)
	}
	if n.Store.Keys().Unlocked() {
		return byOldKey, nil
	}
	if n.Settings.Embedded() && n.Settings.Secrets.Key == "" {
		if err := n.makeFolderKey(); err != nil {
			return false, err
		}
	}
	return false, sealing.Begin(ctx, n.Store, n.Settings.Secrets)
}

func (n *Node) sealer() sealing.Sealer {
	return sealing.Sealer{Store: n.Store, Blobs: n.Blobs, Log: n.Log, Alone: n.Settings.Embedded()}
}
