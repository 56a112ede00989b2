package api

import (
	"github.com/sluice/sluice/internal/httpapi"
	"github.com/sluice/sluice/internal/model"
	"github.com/sluice/sluice/pkg/events"
)

// OnceHeader makes a request safe to send again.
type OnceHeader struct {
	IdempotencyKey string `header:"Idempotency-Key" maxLength:"255" doc:"A repeat with the same key does nothing, and gets what the first made"`
}

// onceKey is nil for a request that has no key.
func (h OnceHeader) onceKey(call *httpapi.Call) []string {
	if h.IdempotencyKey == "" {
		return nil
	}
	return []string{"http", call.Name, h.IdempotencyKey}
}

const fingerprintPurpose = "fingerprint"

// keepFingerprint seals it, since whoever has a dump could otherwise test guesses at a small request against it.
func (r routes) keepFingerprint(imp *model.Import, fingerprint string) (err error) {
	imp.Fingerprint, err = r.Store.Keys().SealText(fingerprintPurpose, fingerprint)
	return err
}

// checkRepeat refuses a request that has the Idempotency-Key of first, but is not the same.
func (r routes) checkRepeat(first *model.Import, fingerprint string) error {
	original, err := r.Store.Keys().OpenText(fingerprintPurpose, first.Fingerprint)
	if err == nil && original != fingerprint {
		return model.Refuse(events.CodeKeyReused, "key_reused",
			"this Idempotency-Key was used for another request; use a new key")
	}
	return err
}
