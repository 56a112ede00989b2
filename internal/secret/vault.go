package secret

import (
	"cmp"
	"context"
	"encoding/base64"
	"errors"
	"log/slog"
	"net/url"
	"os"
	"path"
	"strings"
	"time"

	"github.com/hashicorp/vault/api"

	"github.com/sluice/sluice/internal/loop"
)

const vaultScheme = "hashivault://"

// transit is a key of Vault's transit engine. gocloud's driver for it ignores contexts, and keeps one URL's engine for the next.
type transit struct {
	client       *api.Client
	engine, name string
}

func openTransit(location string) (*transit, error) {
	u, err := url.Parse(location)
	if err != nil || len(u.Query()) > 1 || (u.RawQuery != "" && !u.Query().Has("engine")) {
		return nil, errors.New("a key in Vault is written hashivault://NAME, or hashivault://NAME?engine=PATH")
	}
	config := api.DefaultConfig()
	if config.Address = cmp.Or(os.Getenv("VAULT_SERVER_URL"), os.Getenv("VAULT_ADDR")); config.Address == "" {
		return nil, errors.New("VAULT_SERVER_URL is not set")
	}
	client, err := api.NewClient(config)
	if err != nil {
		return nil, err
	}
	client.SetToken(cmp.Or(os.Getenv("VAULT_SERVER_TOKEN"), client.Token()))
	return &transit{client, cmp.Or(u.Query().Get("engine"), "transit"), path.Join(u.Host, u.Path)}, nil
}

// ask sends one field to an operation, and returns one of its answer.
func (t *transit) ask(ctx context.Context, operation, field, value, wanted string) (string, error) {
	answer, err := t.client.Logical().WriteWithContext(ctx, path.Join(t.engine, operation, t.name), map[string]any{field: value})
	if err != nil {
		return "", err
	}
	if text, ok := cmp.Or(answer, &api.Secret{}).Data[wanted].(string); ok {
		return text, nil
	}
	return "", errors.New("the answer from Vault has no " + wanted)
}

func (t *transit) Encrypt(ctx context.Context, plain []byte) ([]byte, error) {
	sealed, err := t.ask(ctx, "encrypt", "plaintext", base64.StdEncoding.EncodeToString(plain), "ciphertext")
	return []byte(sealed), err
}

func (t *transit) Decrypt(ctx context.Context, sealed []byte) ([]byte, error) {
	plain, err := t.ask(ctx, "decrypt", "ciphertext", string(sealed), "plaintext")
	if err != nil {
		return nil, err
	}
	return base64.StdEncoding.DecodeString(plain)
}

func (t *transit) Close() error {
	t.client.CloneConfig().HttpClient.CloseIdleConnections()
	return nil
}

// KeepToken renews Vault's token until ctx ends, if that is where a master key is. Only a start needs the token,
// so nothing else would notice that it had run out.
func KeepToken(ctx context.Context, master string, log *slog.Logger) error {
	if !strings.HasPrefix(master, vaultScheme) {
		return nil
	}
	t, err := openTransit(master)
	if err != nil {
		return err
	}
	defer t.Close()
	for {
		left, isPeriodic, err := t.renewToken(ctx)
		switch {
		case ctx.Err() != nil, err == nil && left == 0: // a token with no end
			return nil
		case err != nil:
			log.Warn("Vault's token cannot be renewed, and no process can start once it has run out", "error", err)
			left = 3 * time.Minute
		case !isPeriodic:
			log.Warn("Vault's token has a last day, after which no process can start; replace it with one made with -period",
				"left", left.String())
		}
		loop.Sleep(ctx, min(max(left/3, time.Second), 24*time.Hour), nil)
	}
}

// renewToken returns how long the token now lasts.
func (t *transit) renewToken(ctx context.Context) (left time.Duration, isPeriodic bool, err error) {
	ctx, cancel := context.WithTimeout(ctx, masterTimeout)
	defer cancel()
	token, err := t.client.Auth().Token().LookupSelfWithContext(ctx)
	if err != nil {
		return 0, false, err
	}
	isPeriodic = token.Data["period"] != nil
	if isRenewable, _ := token.TokenIsRenewable(); isRenewable { // one that does not say is not
		if token, err = t.client.Auth().Token().RenewSelfWithContext(ctx, 0); err != nil {
			return 0, false, err
		}
	}
	left, err = token.TokenTTL()
	return left, isPeriodic, err
}
