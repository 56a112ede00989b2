package secret

import (
	"context"
	"errors"
	"sync/atomic"

	"github.com/tink-crypto/tink-go/v2/aead"
	"github.com/tink-crypto/tink-go/v2/keyset"
	"github.com/tink-crypto/tink-go/v2/streamingaead"
	"github.com/tink-crypto/tink-go/v2/tink"
)

var (
	// errLocked means that keys were used before Unwrap.
	errLocked = errors.New("the data keys have not been opened")
	// ErrBroken means that sealed data has been altered or moved, or belongs to another installation.
	ErrBroken = errors.New("sealed data is damaged, or was sealed by another installation")
)

// Keys are an installation's data keys. Until Unwrap has been called they refuse to seal or open anything.
// After it they never need the master key again. They are safe for concurrent use.
type Keys struct{ loaded atomic.Pointer[primitives] }

type primitives struct {
	values  tink.AEAD
	streams tink.StreamingAEAD
}

// Wrapped are the data keys as they are stored: Tink keysets, encrypted by a master key.
type Wrapped struct{ Values, Streams []byte }

// Unlocked reports whether Unwrap has succeeded.
func (k *Keys) Unlocked() bool { return k.loaded.Load() != nil }

// NewWrapped makes new data keys.
func NewWrapped(ctx context.Context, master *Master) (Wrapped, error) {
	// XChaCha's nonces are long enough to be drawn at random for ever under one key.
	values, err := keyset.NewHandle(aead.XChaCha20Poly1305KeyTemplate())
	if err != nil {
		return Wrapped{}, err
	}
	streams, err := keyset.NewHandle(streamingaead.AES256GCMHKDF4KBKeyTemplate())
	if err != nil {
		return Wrapped{}, err
	}
	return wrap(ctx, master, values, streams)
}

func wrap(ctx context.Context, master *Master, values, streams *keyset.Handle) (w Wrapped, err error) {
	if w.Values, err = master.wrap(ctx, values); err == nil {
		w.Streams, err = master.wrap(ctx, streams)
	}
	return w, err
}

func (w Wrapped) unwrap(ctx context.Context, master *Master) (values, streams *keyset.Handle, err error) {
	if values, err = master.unwrap(ctx, w.Values); err == nil {
		streams, err = master.unwrap(ctx, w.Streams)
	}
	return values, streams, err
}

// Rewrap returns the same data keys under another master key.
func (w Wrapped) Rewrap(ctx context.Context, from, to *Master) (Wrapped, error) {
	values, streams, err := w.unwrap(ctx, from)
	if err != nil {
		return Wrapped{}, err
	}
	return wrap(ctx, to, values, streams)
}

// Adopt returns data keys that also open what another installation's have sealed. They still seal as before,
// so the other's master key opens nothing that is written from now on.
func (w Wrapped) Adopt(ctx context.Context, master *Master, other Wrapped, othersMaster *Master) (Wrapped, error) {
	values, streams, err := w.unwrap(ctx, master)
	if err != nil {
		return Wrapped{}, err
	}
	otherValues, otherStreams, err := other.unwrap(ctx, othersMaster)
	if err != nil {
		return Wrapped{}, err
	}
	if values, err = withKeysOf(values, otherValues); err != nil {
		return Wrapped{}, err
	}
	if streams, err = withKeysOf(streams, otherStreams); err != nil {
		return Wrapped{}, err
	}
	return wrap(ctx, master, values, streams)
}

func withKeysOf(own, other *keyset.Handle) (*keyset.Handle, error) {
	both := keyset.NewManagerFromHandle(own)
	for i := range other.Len() {
		entry, err := other.Entry(i)
		if err != nil {
			return nil, err
		}
		if _, err := both.AddKey(entry.Key()); err != nil {
			return nil, err
		}
	}
	return both.Handle()
}

// Unwrap opens the data keys for use.
func (k *Keys) Unwrap(ctx context.Context, w Wrapped, master *Master) error {
	values, streams, err := w.unwrap(ctx, master)
	if err != nil {
		return err
	}
	var p primitives
	if p.values, err = aead.New(values); err != nil {
		return err
	}
	if p.streams, err = streamingaead.New(streams); err != nil {
		return err
	}
	k.loaded.Store(&p)
	return nil
}
