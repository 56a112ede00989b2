// Package doctor examines an installation and says what to do about what it finds.
//
// It changes nothing, apart from writing and removing one small blob. Every check has
// a time limit, and one that cannot run becomes a finding. No finding quotes a
// credential, a stored value or the text of a statement.
package doctor

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/sluice/sluice/internal/blobs"
	"github.com/sluice/sluice/internal/bus"
	"github.com/sluice/sluice/internal/model"
	"github.com/sluice/sluice/internal/settings"
	"github.com/sluice/sluice/internal/store"
	"github.com/sluice/sluice/internal/store/db"
)

const (
	timeLimit = 30 * time.Second
	// maxListed is how many findings of one kind are listed.
	maxListed = 10
)

// Level is how much a finding matters.
type Level string

// A Problem stops work or endangers a guarantee. A Warning may.
const (
	OK      Level = "ok"
	Warning Level = "warning"
	Problem Level = "problem"
)

// Finding is one thing that a check saw. Unless it is OK, it has Advice.
type Finding struct {
	Check   string `json:"check"`
	Level   Level  `json:"level"`
	Message string `json:"message"`
	Advice  string `json:"advice,omitempty"`
}

// Report is what the checks saw, in a fixed order.
type Report struct {
	Problems int       `json:"problems"`
	Warnings int       `json:"warnings"`
	Findings []Finding `json:"findings"`
}

// Add adds findings to the report.
func (r *Report) Add(findings ...Finding) {
	for _, f := range findings {
		r.Findings = append(r.Findings, f)
		switch f.Level {
		case Problem:
			r.Problems++
		case Warning:
			r.Warnings++
		}
	}
}

// Limits say how old a thing must be to be reported.
type Limits struct{ Transaction, Work time.Duration }

// Installation is the settings and the servers to examine. A nil part is not checked.
type Installation struct {
	Settings settings.Settings
	Limits   Limits
	Store    *store.Store
	Blobs    *blobs.Store
	Kafka    *bus.Kafka
}

// Examine runs every check. The groups run side by side, so that two servers that are down cost one wait.
func (in Installation) Examine(ctx context.Context) []Finding {
	groups := []func(context.Context) []Finding{in.database, in.kafka, in.blobStore, in.exporter, in.callbacks}
	found := make([][]Finding, len(groups))
	var running sync.WaitGroup
	for i, group := range groups {
		running.Go(func() { found[i] = group(ctx) })
	}
	running.Wait()
	return slices.Concat(found...)
}

// notes collects the findings of one check.
type notes struct {
	check    string
	findings []Finding
}

func check(ctx context.Context, name string, body func(context.Context, *notes)) []Finding {
	ctx, cancel := context.WithTimeout(ctx, timeLimit)
	defer cancel()
	n := &notes{check: name}
	body(ctx, n)
	return n.findings
}

func (n *notes) add(level Level, advice, format string, args ...any) {
	n.findings = append(n.findings, Finding{n.check, level, fmt.Sprintf(format, args...), advice})
}

// okIfEmpty records that all is well, unless the check already has a finding.
func (n *notes) okIfEmpty(format string, args ...any) {
	if len(n.findings) == 0 {
		n.add(OK, "", format, args...)
	}
}

// failed reports whether err is non-nil, and if so records that the check could not be made.
func (n *notes) failed(err error) bool {
	if db.Denied(err) {
		n.add(Problem, grantAdvice, "the account is denied: %v", err)
	} else if err != nil {
		n.add(Problem, "Remove the cause, then run doctor again.", "the check could not be made: %v", err)
	}
	return err != nil
}

const grantAdvice = "Grant the account in SLUICE_MYSQL_DSN SELECT, INSERT, UPDATE and DELETE on Sluice's database."

func seconds(d time.Duration) time.Duration { return d.Round(time.Second) }

// lines lists a sample, one to a line.
func lines(sample model.Sample) string {
	text := strings.Join(sample.First, "\n")
	if more := sample.Count - len(sample.First); more > 0 {
		text += fmt.Sprintf("\nand %d more", more)
	}
	return text
}
