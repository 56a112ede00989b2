package audit

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/sluice/sluice/internal/auth"
	"github.com/sluice/sluice/internal/model"
	"github.com/sluice/sluice/internal/policy"
	"github.com/sluice/sluice/internal/store"
	"github.com/sluice/sluice/internal/store/auditlog"
)

// Settings records one part of the settings, such as "rules", unless it is the one last recorded. Call it before the
// part takes effect. value is what the settings file held, and must have no password or key in it, since it is stored.
func (l *Log) Settings(ctx context.Context, part string, value any) error {
	content, err := yaml.Marshal(value)
	if err != nil {
		return err
	}
	// The content is read first. If a replica records this change between the two reads, its record is then seen.
	earlier, err := auditlog.RecordedSettings(ctx, l.store, part)
	if err != nil {
		return err
	}
	last, err := auditlog.Last(ctx, l.store, model.AuditSettings, part)
	if errors.Is(err, store.ErrNotFound) {
		last = &model.AuditEntry{}
	} else if err != nil {
		return err
	}
	digest := fmt.Sprintf("digest=%x", sha256.Sum256(content))
	isRecorded := strings.HasPrefix(last.Detail, digest)
	if isRecorded && earlier == string(content) {
		return nil
	}
	var records []model.AuditRecord
	if !isRecorded {
		details, err := l.describe([]byte(earlier), value)
		if err != nil {
			return err
		}
		for i, detail := range details {
			records = append(records, model.AuditRecord{
				Action: model.AuditSettings, Key: part, Detail: strings.TrimSpace(digest + " " + detail),
				// Replicas that start together write one record, and going back to earlier settings writes another.
				Once: fmt.Sprintf("settings\x00%s\x00%d\x00%s\x00%d", part, last.ID, digest, i),
			})
		}
	}
	return auditlog.RecordSettings(ctx, l.store, part, string(content), records)
}

// describe says how a part differs from its earlier content, with one text for each record. There is at least one.
func (l *Log) describe(earlier []byte, value any) (details []string, err error) {
	if len(earlier) == 0 { // it is the first version
		return []string{""}, nil
	}
	switch now := value.(type) {
	case []auth.Principal:
		var before []auth.Principal
		err = yaml.Unmarshal(earlier, &before)
		for _, c := range auth.Changes(before, now) {
			details = append(details, "principal="+c.Name+quoted("lost", c.Lost)+quoted("gained", c.Gained))
		}
	case policy.Protection:
		var before policy.Protection
		err = yaml.Unmarshal(earlier, &before)
		if loosened := now.Loosened(before); loosened != nil {
			l.log.Warn("protect has been loosened", "rules", loosened)
			details = append(details, strings.TrimSpace(quoted("loosened", loosened)))
		}
	}
	if details == nil {
		details = []string{""}
	}
	return details, err
}

func quoted(name string, things []string) string {
	if len(things) == 0 {
		return ""
	}
	return fmt.Sprintf(" %s=%q", name, strings.Join(things, ", "))
}
