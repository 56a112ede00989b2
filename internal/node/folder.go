package node

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/gofrs/flock"

	"github.com/sluice/sluice/internal/auth"
	"github.com/sluice/sluice/internal/loop"
)

// The files of the data folder, beside the blobs.
const (
	databaseFile = "sluice.db"
	lockFile     = "lock"
	addressFile  = "address" // there while a server, and not a passing command, has the lock
	tokenFile    = "admin-token"
	keyFile      = "secrets-key"
	spoolFolder  = "spool"
)

// ServedError means that a running server has the data folder.
type ServedError struct{ Folder, URL, TokenFile string }

func (e *ServedError) Error() string {
	return fmt.Sprintf("a running `sluice serve` has the data folder %s; "+
		"to use that server, set SLUICE_SERVER=%s and SLUICE_TOKEN (the admin's is its SLUICE_ADMIN_TOKEN, or else in %s)",
		e.Folder, e.URL, e.TokenFile)
}

// takeFolder locks the data folder and makes it ready. It waits for a command, which
// will end, but not for a server.
func (n *Node) takeFolder(ctx context.Context) error {
	dir, err := filepath.Abs(n.Settings.DataDir)
	if err == nil {
		err = os.MkdirAll(dir, 0o700)
	}
	if err != nil {
		return fmt.Errorf("make the data folder: %w; set SLUICE_DATA_DIR to a folder that you may write to", err)
	}
	n.Settings.DataDir = dir
	lock := flock.New(filepath.Join(dir, lockFile))
	for tries := 0; ; tries++ {
		if locked, err := lock.TryLock(); err != nil {
			return fmt.Errorf("lock the data folder: %w; set SLUICE_DATA_DIR to a folder that you may write to", err)
		} else if locked {
			break
		}
		// The first tries give a new holder time to remove the address that a killed server left.
		if url, err := os.ReadFile(filepath.Join(dir, addressFile)); err == nil && tries >= 4 {
			return &ServedError{dir, string(url), filepath.Join(dir, tokenFile)}
		}
		if tries == 40 {
			n.Log.Warn("waiting for another sluice command to finish with the data folder", "folder", dir)
		}
		if !loop.Sleep(ctx, 50*time.Millisecond, nil) {
			return ctx.Err()
		}
	}
	forgetAddress := func() error { return os.RemoveAll(filepath.Join(dir, addressFile)) }
	n.OnClose(lock.Unlock, forgetAddress)
	if n.Settings.SpoolDir == "" {
		// Whatever is in there was left by a process that died.
		n.Settings.SpoolDir = filepath.Join(dir, spoolFolder)
		err = os.RemoveAll(n.Settings.SpoolDir)
	}
	return errors.Join(err, forgetAddress(), n.keepToken())
}

// Advertise tells commands that want this node's data folder where to call instead.
func (n *Node) Advertise(url string) error {
	return os.WriteFile(filepath.Join(n.Settings.DataDir, addressFile), []byte(url), 0o600)
}

func (n *Node) keepToken() error {
	if n.Settings.AdminToken != "" {
		return nil
	}
	n.TokenFile = filepath.Join(n.Settings.DataDir, tokenFile)
	kept, err := os.ReadFile(n.TokenFile)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("read the admin token: %w", err)
	}
	n.Settings.AdminToken = strings.TrimSpace(string(kept))
	if n.Settings.AdminToken != "" {
		return nil
	}
	n.Settings.AdminToken, n.NewToken = auth.NewToken(), true
	return os.WriteFile(n.TokenFile, []byte(n.Settings.AdminToken+"\n"), 0o600)
}
