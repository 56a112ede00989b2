package cli

import (
	"os"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/sluice/sluice/internal/node"
	"github.com/sluice/sluice/internal/node/doctor"
)

func (a *app) doctorCommand() *cobra.Command {
	var limits doctor.Limits
	cmd := &cobra.Command{
		Use: "doctor", Short: "Check the database, Kafka, files and unfinished work, and say what to do", Args: takes(0),
		Long: `Check the database, Kafka, files and unfinished work, and say what to do.

Run it with the services' own settings: it goes to the database and Kafka, not to
SLUICE_SERVER. It is safe beside running services, and exits with 1 if it finds a problem.`,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if limits.Transaction < 0 || limits.Work < 0 {
				return usagef("--transaction-age and --stuck-after must not be negative")
			}
			var report doctor.Report
			if s, err := a.settings(); err != nil {
				report.Add(doctor.Finding{
					Check: "settings", Level: doctor.Problem, Message: err.Error(),
					Advice: "Correct the settings; nothing else can be checked without them.",
				})
			} else {
				report = node.Examine(cmd.Context(), s, limits)
			}
			if info, err := os.Stat(a.settingsFile()); err == nil && info.Mode().IsRegular() && info.Size() == 0 {
				report.Add(doctor.Finding{
					Check: "settings", Level: doctor.Warning, Message: "the settings file is empty",
					Advice: "A running service keeps the settings that it had, but a new one has none. If that is meant, write {} in it.",
				})
			}
			if err := cmd.Context().Err(); err != nil {
				return err // every check that was cut short would look like a problem
			}
			if err := a.show(report, func() { a.printFindings(report) }); err != nil || report.Problems == 0 {
				return err
			}
			return exit(exitFailed)
		},
	}
	cmd.Flags().DurationVar(&limits.Transaction, "transaction-age", 10*time.Second, "report transactions that have been open this long")
	cmd.Flags().DurationVar(&limits.Work, "stuck-after", time.Minute, "report imports, events and exports that have waited this long")
	return cmd
}

func (a *app) printFindings(report doctor.Report) {
	const indent = "                       "
	for _, f := range report.Findings {
		level := string(f.Level)
		if f.Level != doctor.OK {
			level = strings.ToUpper(level)
		}
		a.say("%-8s %-13s %s", level, f.Check, strings.ReplaceAll(f.Message, "\n", "\n"+indent))
		if f.Advice != "" {
			a.say("%s→ %s", indent, f.Advice)
		}
	}
	a.say("\n%s, %s.", plural(report.Problems, "problem"), plural(report.Warnings, "warning"))
}
