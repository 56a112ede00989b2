package db

import (
	"crypto/sha256"
	"database/sql"
	"encoding/json"
	"fmt"
	"time"

	"github.com/sluice/sluice/internal/model"
)

// JSON scans JSON text into a value. NULL leaves it alone.
func JSON(into any) sql.Scanner { return jsonColumn{into} }

type jsonColumn struct{ into any }

func (j jsonColumn) Scan(src any) error {
	var text sql.Null[[]byte]
	if err := text.Scan(src); err != nil || !text.Valid {
		return err
	}
	return json.Unmarshal(text.V, j.into)
}

// JSONText encodes one of the store's own structs, none of which can fail to encode.
func JSONText(v any) string {
	text, err := json.Marshal(v)
	if err != nil {
		panic(err)
	}
	return string(text)
}

// Time scans Unix milliseconds. NULL is the zero time.
func Time(into *time.Time) sql.Scanner { return timeColumn{into} }

type timeColumn struct{ into *time.Time }

func (t timeColumn) Scan(src any) error {
	var ms sql.NullInt64
	err := ms.Scan(src)
	if ms.Valid {
		*t.into = time.UnixMilli(ms.Int64).UTC()
	}
	return err
}

// ActorText encodes an actor, or is NULL where the name in the operator column says it all.
func ActorText(a model.Actor) any {
	if a.Issuer == "" && len(a.Aliases) == 0 {
		return nil
	}
	return JSONText(a)
}

// Digest turns any number of strings into one fixed-length key.
func Digest(parts ...string) string {
	return fmt.Sprintf("%x", sha256.Sum256(fmt.Appendf(nil, "%q", parts)))
}

// OnceKey is the Digest of a key that makes a request happen once, or NULL if there is none.
func OnceKey(parts []string) any {
	if len(parts) == 0 {
		return nil
	}
	return Digest(parts...)
}
