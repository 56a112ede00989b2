package node

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/sluice/sluice/internal/auth"
	"github.com/sluice/sluice/internal/auth/signin"
	"github.com/sluice/sluice/internal/policy"
	"github.com/sluice/sluice/internal/secret"
	"github.com/sluice/sluice/internal/settings"
	"github.com/sluice/sluice/services/exporter"
	"github.com/sluice/sluice/services/reader/apollo"
)

// live is the part of the settings that can change while a process runs, checked and ready to use.
type live struct {
	principals *auth.Directory
	providers  signin.Providers
	policy     policy.Policy
	apolloKeys apollo.Keys
	// catalog is nil in a process that has no exporter.
	catalog *exporter.Catalog
	audited audited
}

// loadLive checks and prepares what this process's services take from s. It changes nothing.
func (w *wiring) loadLive(ctx context.Context, s *settings.Settings) (*live, error) {
	l := &live{
		policy:  policy.Policy{Protect: s.Protect, SecretKeys: secret.PatternsWith(w.Settings.Import.SecretKeys)},
		audited: audited{"principals": s.Principals, "oidc": s.OIDC},
	}
	var principalsErr, providersErr, rulesErr, keysErr, reportsErr error
	l.principals, principalsErr = auth.NewDirectory(w.Settings.AdminToken, s.Principals, s.OIDC...)
	l.providers, providersErr = signin.Load(s.OIDC, w.live.Load().providers)
	l.policy.Rules, rulesErr = policy.CompileRules(s.Rules)
	if w.runs(Ingest) {
		l.audited["rules"], l.audited["protect"] = s.Rules, s.Protect
	}
	if w.runs(Reader) {
		l.apolloKeys, keysErr = apollo.LoadKeys(s.Principals)
	}
	if w.exporter != nil {
		if l.catalog, reportsErr = w.exporter.LoadCatalog(ctx, s.Export.Reports); reportsErr == nil {
			l.audited["reports"] = l.catalog.Definitions()
		}
	}
	if err := errors.Join(principalsErr, providersErr, rulesErr, keysErr, reportsErr); err != nil {
		return nil, err
	}
	if !l.principals.HasTokens() {
		return nil, errors.New("no token is configured; set SLUICE_ADMIN_TOKEN (`sluice token` makes one), " +
			"or give a principal a token in the settings file")
	}
	return l, nil
}

// use puts l into effect. Protection goes first, so that a new writer cannot slip in ahead of the rule that came with them.
func (w *wiring) use(l *live) {
	w.live.Store(l)
	w.principals.Replace(l.principals)
	if l.catalog != nil {
		w.exporter.Use(l.catalog)
	}
	w.settingsChanged.Fire()
}

// audited are the parts of the settings that a process acts on, by their names in the audit log.
type audited map[string]any

// recordSettings adds to the audit log the parts of the settings that differ from those last recorded.
func (w *wiring) recordSettings(ctx context.Context, parts audited) error {
	for _, part := range slices.Sorted(maps.Keys(parts)) {
		if err := w.audit.Settings(ctx, part, parts[part]); err != nil {
			return fmt.Errorf("record the %s in the audit log: %w; `sluice doctor` may name the fix", part, err)
		}
	}
	return nil
}
