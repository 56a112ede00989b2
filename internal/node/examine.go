package node

import (
	"context"
	"errors"
	"io/fs"
	"log/slog"
	"os"
	"path/filepath"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/sluice/sluice/internal/auth"
	"github.com/sluice/sluice/internal/auth/signin"
	"github.com/sluice/sluice/internal/node/doctor"
	"github.com/sluice/sluice/internal/policy"
	"github.com/sluice/sluice/internal/settings"
	"github.com/sluice/sluice/services/reader/apollo"
)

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
	if err := errors.Join(s.Validate(), principalsErr, providersErr, keysErr, rulesErr, openErr); err != nil {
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
	report.Add(doctor.Installation{Settings: s, Limits: limits, Store: n.Store, Blobs: n.Blobs, Kafka: n.Kafka}.Examine(ctx)...)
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
