package events

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"strings"
	"time"
	"unicode/utf8"
)

// The public topics, without the site's prefix.
const (
	TopicImportRequested = "import-requested"
	TopicConfigChanged   = "config-changed"
	TopicImportCompleted = "import-completed"
	TopicImportProposed  = "import-proposed"
	TopicExportRequested = "export-requested"
	TopicExportCompleted = "export-completed"
	TopicDeadLetters     = "dead-letters"
)

const (
	// Source is the source of every event that Sluice writes.
	Source = "sluice"
	// ContentType marks a message whose body is a whole Envelope.
	ContentType = "application/cloudevents+json"
	// MaxIdentityLength bounds an event's source and its id, in bytes.
	MaxIdentityLength = 1024
)

// Type returns the event type that a topic carries.
func Type(topic string) string { return "sluice." + topic + ".v1" }

// Envelope is a CloudEvents 1.0 event. Source and ID together identify it.
type Envelope struct {
	SpecVersion     string          `json:"specversion"`
	ID              string          `json:"id"`
	Source          string          `json:"source"`
	Type            string          `json:"type"`
	Subject         string          `json:"subject,omitempty"`
	Time            string          `json:"time,omitempty"`
	DataContentType string          `json:"datacontenttype,omitempty"`
	TraceParent     string          `json:"traceparent,omitempty"`
	Data            json.RawMessage `json:"data,omitempty"`
}

// Request names the event that asked for an import or an export.
type Request struct {
	Source string `json:"source"`
	ID     string `json:"id"`
}

// New wraps data in an event for topic.
func New(topic, source, id string, at time.Time, data any) (Envelope, error) {
	body, err := json.Marshal(data)
	if err != nil {
		return Envelope{}, fmt.Errorf("encode the data of a %s event: %w", topic, err)
	}
	return Envelope{
		SpecVersion: "1.0", ID: id, Source: source, Type: Type(topic),
		Time: at.UTC().Format(time.RFC3339Nano), DataContentType: "application/json", Data: body,
	}, nil
}

// Decode reads a Kafka message in structured or binary mode. A content-type of
// application/cloudevents means structured, even beside ce_* headers; a message
// that can be read in only one mode is read in that. Decode checks the
// envelope only: whether Type and Data make sense is for the caller to say.
// Its errors never quote the message, which may hold secrets.
func Decode(headers map[string]string, body []byte) (Envelope, error) {
	hasAttributes := headers["ce_specversion"] != ""
	saysStructured := strings.HasPrefix(strings.ToLower(headers["content-type"]), "application/cloudevents")
	if saysStructured || !hasAttributes {
		e, err := decodeStructured(headers, body)
		if err == nil || !hasAttributes {
			return e, err
		}
	}
	return checked(headers, Envelope{
		SpecVersion: headers["ce_specversion"], ID: headers["ce_id"], Source: headers["ce_source"],
		Type: headers["ce_type"], Subject: headers["ce_subject"], Time: headers["ce_time"],
		DataContentType: headers["content-type"], TraceParent: headers["ce_traceparent"], Data: body,
	})
}

func decodeStructured(headers map[string]string, body []byte) (Envelope, error) {
	var structured struct {
		Envelope
		Base64 []byte `json:"data_base64"`
	}
	if json.Unmarshal(bytes.TrimPrefix(body, []byte("\ufeff")), &structured) != nil {
		return Envelope{}, errors.New("not a CloudEvent: " +
			"send a JSON object whose specversion, id, source and type are strings, or ce_* headers")
	}
	if structured.Base64 != nil {
		structured.Data = structured.Base64
	}
	return checked(headers, structured.Envelope)
}

// checked returns e, with a well-formed traceparent or none, if it has the attributes that every event needs.
func checked(headers map[string]string, e Envelope) (Envelope, error) {
	if e.SpecVersion != "1.0" {
		return Envelope{}, errors.New(`not a CloudEvent: specversion must be "1.0"`)
	}
	for _, attribute := range [][2]string{{"id", e.ID}, {"source", e.Source}, {"type", e.Type}} {
		if v := attribute[1]; v == "" || len(v) > MaxIdentityLength || !utf8.ValidString(v) {
			return Envelope{}, fmt.Errorf("the event's %s must be 1 to %d bytes of UTF-8", attribute[0], MaxIdentityLength)
		}
	}
	e.TraceParent = TraceParent(e.TraceParent)
	if e.TraceParent == "" {
		e.TraceParent = TraceParent(headers["traceparent"])
	}
	return e, nil
}

var traceParent = regexp.MustCompile(`^00-[0-9a-f]{32}-[0-9a-f]{16}-[0-9a-f]{2}$`)

// TraceParent returns s if it has the form of a W3C traceparent, and otherwise "".
func TraceParent(s string) string {
	if traceParent.MatchString(s) {
		return s
	}
	return ""
}
