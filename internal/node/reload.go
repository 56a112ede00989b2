package node

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"reflect"
	"strings"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"

	"github.com/sluice/sluice/internal/settings"
	"github.com/sluice/sluice/services/exporter"
)

const (
	lookEvery = time.Second
	// recordTime bounds how long the audit log can hold up new settings.
	recordTime = 2 * time.Second
)

// reloader keeps a server's principals, issuers, rules, protection and reports as its settings file has them.
// A reload takes all of them or none.
type reloader struct {
	*wiring
	source SettingsSource
	// started are the settings that the process began with, and current the last that it took.
	started, current settings.Settings
	// seen is the digest at the last look, and tried that of the last reload.
	seen, tried string
	// unrecorded are settings that took effect while the audit log was out of reach, oldest first.
	unrecorded []audited
	refused    prometheus.Gauge
}

// Follow has the server reload its settings when their files change, and at each signal, once it is at work. started
// are the settings that source gave before. It must come before Work.
func (s *Server) Follow(source SettingsSource, started settings.Settings, signals <-chan os.Signal) {
	refused := promauto.With(s.Metrics).NewGauge(prometheus.GaugeOpts{
		Name: "sluice_settings_refused", Help: "1 while the settings file is not valid, so that the process runs on its earlier settings.",
	})
	r := &reloader{wiring: s.wiring, source: source, started: started, current: started, refused: refused}
	s.workers = append(s.workers, func(ctx context.Context) error {
		ticker := time.NewTicker(lookEvery)
		defer ticker.Stop()
		for {
			select {
			case <-ticker.C:
				r.look(ctx)
			case <-signals:
				r.reloadNow(ctx)
			case <-ctx.Done():
				return nil
			}
		}
	})
}

// look reloads if the files have changed and then stayed the same for two looks, so that it does not take half of a write.
func (r *reloader) look(ctx context.Context) {
	r.catchUp(ctx)
	if !r.source.rereadable() {
		return
	}
	now := r.source.read()
	if now.digest == r.seen && now.digest != r.tried {
		// The first reload is for a change made while the process started, and usually finds none.
		r.reload(ctx, now, r.tried != "")
	}
	r.seen = now.digest
}

// reloadNow reloads at once.
func (r *reloader) reloadNow(ctx context.Context) {
	if !r.source.rereadable() {
		r.Log.Warn("the settings came from a pipe, so they cannot be reloaded; restart the process, or put them in a file")
		return
	}
	r.reload(ctx, r.source.read(), true)
}

func (r *reloader) reload(ctx context.Context, from reading, announce bool) {
	r.tried = from.digest
	next, err := r.check(ctx, from)
	if ctx.Err() != nil {
		return
	}
	if err != nil {
		r.refused.Set(1)
		r.Log.Error("the changed settings were refused, and the earlier ones stay in effect", "error", err)
		return
	}
	// Withdrawing someone's access cannot wait for the database. Nothing can be written or revealed until it is back.
	r.unrecorded = append(r.unrecorded, next.audited)
	r.catchUp(ctx)
	r.use(next)
	r.current = from.settings
	r.refused.Set(0)
	if announce {
		r.Log.Info("reloaded the settings")
	}
	if keys := r.started.NeedRestart(from.settings); len(keys) > 0 {
		r.Log.Warn("some changed settings take effect only at a restart", "keys", keys)
	}
}

func (r *reloader) check(ctx context.Context, from reading) (*live, error) {
	if from.err != nil {
		return nil, from.err
	}
	// It is more likely to be a failed write than a wish to drop every principal and all protection.
	if from.empty && !reflect.DeepEqual(from.settings, r.current) {
		return nil, errors.New("the settings file is empty; to run with no settings, write {} in it")
	}
	if err := from.settings.Validate(); err != nil {
		return nil, err
	}
	return r.loadLive(ctx, &from.settings)
}

// catchUp records what it can of the settings that the audit log lacks.
func (r *reloader) catchUp(ctx context.Context) {
	ctx, cancel := context.WithTimeout(ctx, recordTime)
	defer cancel()
	for len(r.unrecorded) > 0 {
		if err := r.recordSettings(ctx, r.unrecorded[0]); err != nil {
			r.Log.Warn("new settings are not in the audit log yet", "error", err)
			return
		}
		r.unrecorded = r.unrecorded[1:]
	}
}

// SettingsSource is where a process's settings come from.
type SettingsSource struct {
	// File is the settings file, if there is one.
	File string
	// Load reads File, and lays the variables and flags over it.
	Load func() (settings.Settings, error)
}

// reading is what a SettingsSource held at one time.
type reading struct {
	settings settings.Settings
	err      error
	empty    bool
	// digest covers the settings file, and the report and secret files that it names.
	digest string
}

// rereadable is false of a pipe, which gives its text once.
func (source SettingsSource) rereadable() bool {
	info, err := os.Stat(source.File)
	return err != nil || info.Mode().IsRegular()
}

// read compares contents, as neither a file's time nor its inode survives every way of replacing it.
func (source SettingsSource) read() (r reading) {
	hash := sha256.New()
	add := func(file string) []byte {
		content, err := os.ReadFile(file)
		fmt.Fprintf(hash, "%q %v %d %s", file, err, len(content), content)
		return content
	}
	r.empty = source.File != "" && len(add(source.File)) == 0
	r.settings, r.err = source.Load()
	reports, _ := exporter.ReportFiles(r.settings.Export.Reports) // loading the reports names the fault
	for _, file := range append(reports, namedFiles(&r.settings)...) {
		add(file)
	}
	r.digest = string(hash.Sum(nil))
	return r
}

// namedFiles lists the files of secrets and certificates that are reloaded.
func namedFiles(s *settings.Settings) (files []string) {
	var secrets []string
	for _, p := range s.Principals {
		secrets = append(secrets, p.ApolloSecrets...)
	}
	for _, issuer := range s.OIDC {
		secrets, files = append(secrets, issuer.ClientSecret), append(files, issuer.CAFile)
	}
	for _, source := range secrets {
		if file, ok := strings.CutPrefix(source, "file:"); ok {
			files = append(files, file)
		}
	}
	return files
}
