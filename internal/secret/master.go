package secret

import (
	"bytes"
	"context"
	"crypto/rand"
	"encoding/base64"
	"errors"
	"io"
	"strings"
	"time"

	"github.com/tink-crypto/tink-go/v2/keyset"
	"gocloud.dev/secrets"
	"gocloud.dev/secrets/localsecrets"
)

const (
	localScheme = "base64key://"
	// masterTimeout bounds one call to a key service.
	masterTimeout = 10 * time.Second
)

// Master is the key that wraps the data keys. Close it when done.
type Master struct{ keeper keeper }

type keeper interface {
	Encrypt(ctx context.Context, plain []byte) ([]byte, error)
	Decrypt(ctx context.Context, sealed []byte) ([]byte, error)
	io.Closer
}

// kms is a key of AWS KMS.
type kms struct{ *secrets.Keeper }

// Decrypt tries the key's name first, because KMS finds the key for decrypting by itself, whatever was named.
func (k kms) Decrypt(ctx context.Context, sealed []byte) ([]byte, error) {
	if _, err := k.Encrypt(ctx, []byte("sluice")); err != nil {
		return nil, err
	}
	return k.Keeper.Decrypt(ctx, sealed)
}

// IsLocal reports whether a master key needs no key service.
func IsLocal(url string) bool { return url == "" || strings.HasPrefix(url, localScheme) }

// CheckMaster returns what is wrong with the form of a master key's URL. No error quotes the URL, which may be the key.
func CheckMaster(url string) error {
	if strings.HasPrefix(url, localScheme) {
		_, err := localKey(url)
		return err
	}
	if !strings.HasPrefix(url, vaultScheme) && !strings.HasPrefix(url, "awskms://") {
		return errors.New("must start with base64key://, hashivault:// or awskms://")
	}
	return nil
}

// localKey is stricter than the library, which makes up a key if the URL has none, and takes either alphabet.
func localKey(url string) ([32]byte, error) {
	key, err := localsecrets.Base64Key(strings.NewReplacer("+", "-", "/", "_").Replace(strings.TrimSpace(url[len(localScheme):])))
	if err != nil {
		return key, errors.New(`must be 32 bytes in base64 after base64key://, as in "base64key://$(openssl rand -base64 32)"`)
	}
	return key, nil
}

// OpenMaster prepares to use a master key. It does not call a key service yet.
func OpenMaster(ctx context.Context, url string) (*Master, error) {
	if err := CheckMaster(url); err != nil {
		return nil, err
	}
	if strings.HasPrefix(url, localScheme) {
		key, err := localKey(url)
		return &Master{localsecrets.NewKeeper(key)}, err
	}
	if strings.HasPrefix(url, vaultScheme) {
		key, err := openTransit(url)
		return &Master{key}, err
	}
	key, err := secrets.OpenKeeper(ctx, url)
	return &Master{kms{key}}, err
}

// Close lets go of the key service.
func (m *Master) Close() error { return m.keeper.Close() }

func (m *Master) wrap(ctx context.Context, keys *keyset.Handle) ([]byte, error) {
	var wrapped bytes.Buffer
	err := keys.WriteWithContext(ctx, keyset.NewBinaryWriter(&wrapped), keeperAEAD{m.keeper}, nil)
	return wrapped.Bytes(), err
}

func (m *Master) unwrap(ctx context.Context, wrapped []byte) (*keyset.Handle, error) {
	return keyset.ReadWithContext(ctx, keyset.NewBinaryReader(bytes.NewReader(wrapped)), keeperAEAD{m.keeper}, nil)
}

// keeperAEAD lets Tink call a keeper, which takes no associated data.
type keeperAEAD struct{ keeper keeper }

func (k keeperAEAD) EncryptWithContext(ctx context.Context, plain, _ []byte) ([]byte, error) {
	ctx, cancel := context.WithTimeout(ctx, masterTimeout)
	defer cancel()
	return k.keeper.Encrypt(ctx, plain)
}

func (k keeperAEAD) DecryptWithContext(ctx context.Context, sealed, _ []byte) ([]byte, error) {
	ctx, cancel := context.WithTimeout(ctx, masterTimeout)
	defer cancel()
	return k.keeper.Decrypt(ctx, sealed)
}

// NewLocalMaster returns the URL of a new random master key.
func NewLocalMaster() string {
	key := make([]byte, 32)
	_, _ = rand.Read(key) // it never fails
	return localScheme + base64.StdEncoding.EncodeToString(key)
}
