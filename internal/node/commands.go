package node

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"os"
	"path/filepath"

	"github.com/google/uuid"
	"github.com/prometheus/client_golang/prometheus"

	"github.com/sluice/sluice/internal/auth"
	"github.com/sluice/sluice/internal/auth/signin"
	"github.com/sluice/sluice/internal/model"
	"github.com/sluice/sluice/internal/node/doctor"
	"github.com/sluice/sluice/internal/policy"
	"github.com/sluice/sluice/internal/secret/sealing"
	"github.com/sluice/sluice/internal/settings"
	"github.com/sluice/sluice/internal/store"
	"github.com/sluice/sluice/services/reader/apollo"
)

// visit opens an installation that exists. It does not take the data folder, so it works beside a running server.
func visit(ctx context.Context, s settings.Settings, log *slog.Logger) (*Node, error) {
	if err := s.Validate(); err != nil {
		return nil, err
	}
	n := &Node{Settings: s, Log: log, Metrics: prometheus.NewRegistry()}
	open := n.openProduction
	if s.Embedded() {
		open = n.visitFolder
	}
	err := open(ctx)
	if err == nil && n.Store == nil {
		err = fmt.Errorf("the data folder %s has no database; set SLUICE_DATA_DIR, "+
			"or run this with the services' settings (SLUICE_MYSQL_DSN and SLUICE_KAFKA_BROKERS)", s.DataDir)
	}
	if err != nil {
		return nil, errors.Join(err, n.Close())
	}
	return n, nil
}

// Recover runs `sluice recover` on an installation.
func Recover(ctx context.Context, s settings.Settings, log *slog.Logger) (store.Recovery, error) {
	n, err := visit(ctx, s, log)
	if err != nil {
		return store.Recovery{}, err
	}
	defer n.Close()
	// The backup may be older than this binary.
	if err := n.Migrate(ctx); err != nil {
		return store.Recovery{}, fmt.Errorf("prepare the database: %w; `sluice doctor` may name the fix", err)
	}
	done, err := n.Store.Recover(ctx, uuid.NewString())
	if err == nil {
		err = n.Store.Audit(ctx, model.AuditRecord{Action: "recover", Revision: done.Revision, Ref: done.ID})
	}
	if err != nil {
		return done, fmt.Errorf("%w; remove the cause, then run `sluice recover` again", err)
	}
	return done, nil
}

// Rekeyed is what Rekey did.
type Rekeyed struct {
	// Moved is true if the data keys went from the old master key to the new one.
	Moved bool `json:"moved"`
	sealing.Sealed
}

// Rekey runs `sluice rekey`: it puts the data keys under the master key, and seals whatever is in the clear.
func Rekey(ctx context.Context, s settings.Settings, log *slog.Logger) (done Rekeyed, err error) {
	n, err := visit(ctx, s, log)
	if err != nil {
		return done, err
	}
	defer n.Close()
	if err := n.needKey(); err != nil {
		return done, err
	}
	if done.Moved, err = n.unlock(ctx); err != nil {
		return done, err
	}
	if err := sealing.Rewrap(ctx, n.Store, n.Settings.Secrets, done.Moved); err != nil {
		return done, err
	}
	done.Sealed, err = n.sealer().Pass(ctx)
	return done, err
}

const badSettingsAdvice = "Correct the settings; no service starts with these, and a running one keeps those that it had."

// Examine opens what it can of an installation and has the doctor check it. It does
// not take the data folder, so it works beside a running server.
func Examine(ctx context.Context, s settings.Settings, limits doctor.Limits) (report doctor.Report) {
	n := &Node{Settings: s, Log: slog.New(slog.DiscardHandler), Metrics: prometheus.NewRegistry()}
	defer n.Close()
	_, principalsErr := auth.NewDirectory(s.AdminToken, s.Principals, s.OIDC...)
	providers, providersErr := signin.Load(s.OIDC, nil)
	_, keysErr := apollo.LoadKeys(s.Principals)
	_, rulesErr := policy.CompileRules(s.Rules)
	finding := doctor.Finding{Check: "settings", Level: doctor.OK, Message: "valid, for MySQL and Kafka"}
	open := n.openProduction
	if s.Embedded() {
		open, finding.Message = n.visitFolder, "valid, for the embedded default"
	}
	openErr := open(ctx)
	if openErr != nil {
		n.Blobs = nil // it is opened last, so it is missing or half open
	}
	if err := errors.Join(s.Validate(), n.needKey(), principalsErr, providersErr, keysErr, rulesErr, openErr); err != nil {
		finding.Level, finding.Message, finding.Advice = doctor.Problem, err.Error(), badSettingsAdvice
	}
	report.Add(finding)
	if len(providers) > 0 && finding.Level == doctor.OK {
		report.Add(doctor.SignIn(ctx, providers))
	}
	if s.Embedded() && n.Store == nil && finding.Level == doctor.OK {
		report.Add(doctor.Finding{Check: "database", Level: doctor.Warning,
			Message: "the data folder " + s.DataDir + " has no database yet",
			Advice: "The first import makes one. To examine an installation, run doctor with its SLUICE_DATA_DIR, " +
				"or its SLUICE_MYSQL_DSN and SLUICE_KAFKA_BROKERS; doctor does not use SLUICE_SERVER."})
	}
	report.Add(doctor.Installation{Settings: n.Settings, Limits: limits, Store: n.Store, Blobs: n.Blobs, Kafka: n.Kafka}.Examine(ctx)...)
	return report
}

// visitFolder opens a data folder's database and blobs without its lock, if it has a database.
func (n *Node) visitFolder(ctx context.Context) error {
	file, err := filepath.Abs(filepath.Join(n.Settings.DataDir, databaseFile))
	if err == nil {
		_, err = os.Stat(file)
	}
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil {
		return err
	}
	return n.openFolder(ctx, filepath.Dir(file))
}
