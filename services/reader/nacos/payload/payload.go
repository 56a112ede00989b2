// Package payload is the one message of Nacos's gRPC services: a type's name and some headers, around a body of JSON.
package payload

import (
	"bytes"
	"encoding/json"
	"iter"

	"google.golang.org/protobuf/encoding/protowire"
)

// The services' methods.
const (
	Request = "/Request/request"
	Stream  = "/BiRequestStream/requestBiStream"
)

// Payload is a request or an answer, from either side.
type Payload struct {
	Type, ClientIP string
	Headers        map[string]string
	Body           []byte
}

// Of returns a payload whose body is a value that JSON can hold.
func Of(typeName string, body any) *Payload {
	encoded, _ := json.Marshal(body)
	return &Payload{Type: typeName, Body: encoded}
}

// The numbers of the fields: of the message, of its metadata, of one header, and of its body.
const (
	metadataField, bodyField              = 2, 3
	typeField, headerField, clientIPField = 3, 7, 8
	nameField, valueField                 = 1, 2
)

// Codec is gRPC's codec, which sends an Encoded and receives a *Payload.
type Codec struct{}

// Name is what clients call the encoding.
func (Codec) Name() string { return "proto" }

// Marshal returns an Encoded as it is, so that one can be sent to many.
func (Codec) Marshal(message any) ([]byte, error) { return message.(Encoded), nil }

// Encoded is a payload as it is sent.
type Encoded []byte

// Encode returns a payload as it is sent.
func (p *Payload) Encode() Encoded {
	metadata := put(put(nil, typeField, []byte(p.Type)), clientIPField, []byte(p.ClientIP))
	for name, value := range p.Headers {
		metadata = put(metadata, headerField, put(put(nil, nameField, []byte(name)), valueField, []byte(value)))
	}
	return put(put(nil, metadataField, metadata), bodyField, put(nil, valueField, p.Body))
}

func put(message []byte, field protowire.Number, value []byte) []byte {
	return protowire.AppendBytes(protowire.AppendTag(message, field, protowire.BytesType), value)
}

// Unmarshal decodes into a *Payload.
func (Codec) Unmarshal(data []byte, message any) error {
	var d decoder
	metadata := d.last(data, metadataField)
	p := Payload{
		Type: string(d.last(metadata, typeField)), ClientIP: string(d.last(metadata, clientIPField)), Headers: map[string]string{},
		Body: bytes.Clone(d.last(d.last(data, bodyField), valueField)),
	}
	for header := range d.each(metadata, headerField) {
		p.Headers[string(d.last(header, nameField))] = string(d.last(header, valueField))
	}
	*message.(*Payload) = p
	return d.err
}

// decoder keeps the fault that it has met.
type decoder struct{ err error }

// each yields the values of a field of bytes.
func (d *decoder) each(message []byte, field protowire.Number) iter.Seq[[]byte] {
	return func(yield func([]byte) bool) {
		for rest := message; len(rest) > 0; {
			number, kind, length := protowire.ConsumeField(rest)
			if length < 0 {
				d.err = protowire.ParseError(length)
				return
			}
			if _, _, tag := protowire.ConsumeTag(rest); number == field && kind == protowire.BytesType {
				if value, _ := protowire.ConsumeBytes(rest[tag:]); !yield(value) {
					return
				}
			}
			rest = rest[length:]
		}
	}
}

func (d *decoder) last(message []byte, field protowire.Number) (value []byte) {
	for value = range d.each(message, field) {
		continue
	}
	return value
}
