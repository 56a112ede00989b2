package cli

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/gofrs/flock"

	"github.com/sluice/sluice/internal/settings"
	"github.com/sluice/sluice/pkg/client"
	"github.com/sluice/sluice/pkg/events"
)

// renewBefore is how long before it expires a token is renewed.
const renewBefore = 30 * time.Second

// withCredentials has c use SLUICE_TOKEN, or else SLUICE_TOKEN_FILE, or else what `sluice login` kept.
func withCredentials(c *client.Client, s settings.Settings) *client.Client {
	if s.Token != "" {
		return c
	}
	if s.TokenFile != "" {
		// Kubernetes replaces the file before its token expires.
		return c.WithTokens(func(context.Context) (string, error) {
			token, err := os.ReadFile(s.TokenFile)
			if err != nil {
				return "", fmt.Errorf("SLUICE_TOKEN_FILE must name a file that holds a token: %w", err)
			}
			return strings.TrimSpace(string(token)), nil
		})
	}
	kept, err := signInFor(s.Server)
	if err != nil || !kept.exists() {
		return c // the server says what is missing
	}
	return c.WithTokens(func(ctx context.Context) (string, error) { return kept.token(ctx, c) })
}

// signInFile is the path at which the sign-in to one server is kept.
type signInFile string

func signInFor(server string) (signInFile, error) {
	if server == "" {
		return "", usagef("set SLUICE_SERVER or --server; the embedded default needs no sign-in")
	}
	dir, err := os.UserConfigDir()
	if err != nil {
		return "", fmt.Errorf("there is nowhere to keep a sign-in: %w", err)
	}
	name := fmt.Sprintf("sign-in-%.8x.json", sha256.Sum256([]byte(strings.TrimRight(server, "/"))))
	return signInFile(filepath.Join(dir, "sluice", name)), nil
}

func (f signInFile) exists() bool {
	_, err := os.Stat(string(f))
	return err == nil
}

func (f signInFile) save(signIn *events.SignIn) error {
	if err := os.MkdirAll(filepath.Dir(string(f)), 0o700); err != nil {
		return fmt.Errorf("keep the sign-in: %w", err)
	}
	return writeFile(string(f), func(w io.Writer) error { return json.NewEncoder(w).Encode(signIn) })
}

func (f signInFile) forget() error {
	if err := os.Remove(string(f)); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}

// token returns a token that has not expired. Commands take turns, because a refresh token may be good only once.
func (f signInFile) token(ctx context.Context, c *client.Client) (string, error) {
	lock := flock.New(string(f) + ".lock")
	if _, err := lock.TryLockContext(ctx, 20*time.Millisecond); err != nil {
		return "", fmt.Errorf("lock the sign-in: %w", err)
	}
	defer lock.Close()
	var kept events.SignIn
	text, err := os.ReadFile(string(f))
	if err != nil || json.Unmarshal(text, &kept) != nil {
		return "", fmt.Errorf("the sign-in in %s is missing or damaged; run `sluice login`", f)
	}
	if time.Until(kept.Expires) > renewBefore || kept.RefreshToken == "" {
		return kept.Token, nil
	}
	renewed, err := c.RefreshSignIn(ctx, events.SignInRenewal{Issuer: kept.Issuer, RefreshToken: kept.RefreshToken})
	switch {
	case err == nil:
		return renewed.Token, f.save(renewed)
	case time.Now().Before(kept.Expires), client.Code(err) == events.CodeUnauthenticated:
		return kept.Token, nil // it is still good, or the server will say to sign in again
	default:
		return "", err
	}
}
