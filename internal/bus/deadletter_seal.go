package bus

import (
	"bytes"
	"encoding/gob"
	"maps"
	"strconv"

	"github.com/ThreeDotsLabs/watermill/message"

	"github.com/sluice/sluice/internal/secret"
)

// sealedHeader marks a dead letter whose payload and headers are sealed together. It holds the payload's size.
const sealedHeader = deadPrefix + "sealed-bytes"

const letterPurpose = "dead letter"

// sealedLetter is what a sealed dead letter holds, in gob. Its fields may not be renamed.
type sealedLetter struct {
	Headers map[string]string
	Payload []byte
}

// sealLetter returns a message with all but its key sealed, if there are keys. Nobody knows what an undecodable message holds.
func sealLetter(keys *secret.Keys, msg *message.Message) (*message.Message, error) {
	if keys == nil || !keys.Sealing() {
		return msg, nil
	}
	var plain bytes.Buffer
	if err := gob.NewEncoder(&plain).Encode(sealedLetter{msg.Metadata, msg.Payload}); err != nil {
		return nil, err
	}
	payload, err := keys.Seal(letterPurpose, plain.Bytes())
	sealed := message.NewMessage(msg.UUID, payload)
	sealed.Metadata[sealedHeader] = strconv.Itoa(len(msg.Payload))
	if key, keyed := msg.Metadata[KeyHeader]; keyed {
		sealed.Metadata[KeyHeader] = key
	}
	return sealed, err
}

// openLetter returns the message that became a dead letter.
func openLetter(keys *secret.Keys, letter *message.Message) (*message.Message, error) {
	if letter.Metadata[sealedHeader] == "" {
		return withoutDeadHeaders(letter), nil
	}
	if keys == nil {
		return nil, secret.ErrNoKey
	}
	plain, err := keys.Open(letterPurpose, letter.Payload)
	if err != nil {
		return nil, err
	}
	var content sealedLetter
	if err := gob.NewDecoder(bytes.NewReader(plain)).Decode(&content); err != nil {
		return nil, err
	}
	original := message.NewMessage(letter.UUID, content.Payload)
	maps.Copy(original.Metadata, content.Headers)
	return original, nil
}
