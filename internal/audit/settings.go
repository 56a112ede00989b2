package audit

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"

	"go.yaml.in/yaml/v3"

	"github.com/sluice/sluice/internal/model"
	"github.com/sluice/sluice/internal/store"
	"github.com/sluice/sluice/internal/store/auditlog"
)

// Settings records the digest of one part of the settings, such as "rules", unless it is the one last
// recorded. Call it before the part takes effect. value is what the settings file held, and must have
// no password or key in it: a digest would let an auditor test guesses.
func (l *Log) Settings(ctx context.Context, part string, value any) error {
	text, err := yaml.Marshal(value)
	if err != nil {
		return err
	}
	digest := fmt.Sprintf("digest=%x", sha256.Sum256(text))
	last, err := auditlog.Last(ctx, l.store, model.AuditSettings, part)
	if errors.Is(err, store.ErrNotFound) {
		last = &model.AuditEntry{}
	} else if err != nil {
		return err
	}
	if last.Detail == digest {
		return nil
	}
	return l.store.Audit(ctx, model.AuditRecord{
		Action: model.AuditSettings, Key: part, Detail: digest,
		// Replicas that start together write one record, and going back to earlier settings writes another.
		Once: fmt.Sprintf("settings\x00%s\x00%d\x00%s", part, last.ID, digest),
	})
}
