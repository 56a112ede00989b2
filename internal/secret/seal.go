package secret

import (
	"bytes"
	"encoding/base64"
	"fmt"
	"strings"
)

// marker starts sealed bytes, so that they can be told from those that an earlier release stored in the clear.
// No text, workbook or compressed batch starts so.
const marker = "\x00\xffsluice-sealed-1\x00"

// valueContext binds a sealed value to its item, so that it cannot be copied to one that its thief may read.
func valueContext(namespaceID int64, key string) []byte {
	return fmt.Appendf(nil, "value\x00%d\x00%s", namespaceID, key)
}

// SealValue returns an item's value sealed, as text.
func (k *Keys) SealValue(namespaceID int64, key, value string) (string, error) {
	p := k.loaded.Load()
	if p == nil {
		return "", errLocked
	}
	sealed, err := p.values.Encrypt([]byte(value), valueContext(namespaceID, key))
	return base64.RawStdEncoding.EncodeToString(sealed), err
}

// OpenValue undoes SealValue.
func (k *Keys) OpenValue(namespaceID int64, key, text string) (string, error) {
	sealed, err := base64.RawStdEncoding.DecodeString(text)
	if err != nil {
		return "", ErrBroken
	}
	value, err := k.decrypt(sealed, valueContext(namespaceID, key))
	return string(value), err
}

func (k *Keys) decrypt(sealed, context []byte) ([]byte, error) {
	p := k.loaded.Load()
	if p == nil {
		return nil, errLocked
	}
	plain, err := p.values.Decrypt(sealed, context)
	if err != nil {
		return nil, ErrBroken
	}
	return plain, nil
}

// IsSealed reports whether data is, or starts as, what Seal or SealStream made.
func IsSealed(data []byte) bool { return bytes.HasPrefix(data, []byte(marker)) }

// Seal seals a whole message. It opens only for the same purpose.
func (k *Keys) Seal(purpose string, data []byte) ([]byte, error) {
	p := k.loaded.Load()
	if p == nil {
		return nil, errLocked
	}
	sealed, err := p.values.Encrypt(data, []byte(purpose))
	return append([]byte(marker), sealed...), err
}

// Open undoes Seal. Data that is not sealed comes back as it is.
func (k *Keys) Open(purpose string, data []byte) ([]byte, error) {
	if !IsSealed(data) {
		return data, nil
	}
	return k.decrypt(data[len(marker):], []byte(purpose))
}

const textMarker = "sealed:"

// SealText is Seal for a short text that never starts with "sealed:", and that must stay text.
func (k *Keys) SealText(purpose, text string) (string, error) {
	sealed, err := k.Seal(purpose, []byte(text))
	return textMarker + base64.RawStdEncoding.EncodeToString(sealed), err
}

// OpenText undoes SealText.
func (k *Keys) OpenText(purpose, text string) (string, error) {
	encoded, isSealed := strings.CutPrefix(text, textMarker)
	if !isSealed {
		return text, nil
	}
	sealed, err := base64.RawStdEncoding.DecodeString(encoded)
	if err != nil {
		return "", ErrBroken
	}
	plain, err := k.Open(purpose, sealed)
	return string(plain), err
}
