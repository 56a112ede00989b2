package cli

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/sluice/sluice/internal/loop"
	"github.com/sluice/sluice/pkg/client"
	"github.com/sluice/sluice/pkg/events"
)

// withRelease adds the flags that make a change go out in steps, or at a time.
func (a *app) withRelease(cmd *cobra.Command) *cobra.Command {
	flags := cmd.Flags()
	flags.Var(releaseFlag{&a.release.Instances, "NAMES"}, "instances", "give it to these instances first, with commas between them")
	flags.Var(releaseFlag{&a.release.Rollout, "SHARES"}, "rollout", "then to these shares of the instances, such as 10%,50%, then to all")
	flags.Var(releaseFlag{&a.release.Bake, "DURATION"}, "bake", "advance when a step has been healthy for this long, such as 10m")
	flags.Var(atFlag{releaseFlag{&a.release.At, "TIME"}}, "at", `go ahead at this time, such as "2027-01-05 02:00", or 2h from now`)
	return cmd
}

// releaseFlag may not be empty, or a script's unset variable would publish to everyone at once.
type releaseFlag struct {
	text *string
	kind string
}

func (f releaseFlag) Set(text string) error {
	switch {
	case isBlank(text):
		return errors.New("is empty; give it a value, or leave it out")
	case *f.text != "":
		return errors.New("is given twice; give it once, with commas between several")
	}
	*f.text = text
	return nil
}

func (f releaseFlag) String() string { return *f.text }

func (f releaseFlag) Type() string { return f.kind }

// atFlag is a time to come, which the server gets with this machine's zone.
type atFlag struct{ releaseFlag }

func (f atFlag) Set(text string) error {
	now := time.Now()
	at, isAge, err := parseTime(text, now)
	if err != nil {
		return err
	}
	if isAge {
		at = now.Add(now.Sub(at) + time.Second - 1).Truncate(time.Second)
	}
	return f.releaseFlag.Set(at.Format(time.RFC3339Nano))
}

func (a *app) advanceCommand() *cobra.Command {
	var all bool
	cmd := &cobra.Command{
		Use: "advance ID", Short: "Take a rollout to its next step", Args: takes(1),
		RunE: a.withClient(func(ctx context.Context, c *client.Client, args []string) error {
			return a.follow(ctx, c)(c.Advance(ctx, args[0], all))
		}),
	}
	cmd.Flags().BoolVar(&all, "all", false, "skip the other steps, and publish it for everyone")
	return cmd
}

// zonedText gives a time in the zone that it came with, so that nobody has to guess whose 02:00 it is.
func zonedText(at time.Time) string { return at.Format("2006-01-02 15:04:05 UTC-07:00") }

// printRelease says when an import goes out and in which steps, and how far it has come.
func (a *app) printRelease(imp *events.Import) {
	if at := imp.ScheduledAt; at != nil {
		a.tell("release.at", "Time: {time}", "time", zonedText(*at))
	}
	if imp.Status == events.Scheduled && a.startWorkers != nil {
		a.tell("release.needs_serve", "It goes ahead only if `sluice serve` is running on this data folder by then.")
	}
	r := imp.Rollout
	if r == nil {
		return
	}
	steps := strings.Join(r.Steps, " → ")
	if bake := imp.Options.Bake; bake != "" {
		a.tell("release.steps.baked", "Steps: {steps} → everyone, each once the one before has been healthy for {bake}",
			"steps", steps, "bake", bake)
	} else {
		a.tell("release.steps", "Steps: {steps} → everyone, each when someone advances it", "steps", steps)
	}
	if imp.Status == events.Rolling {
		a.printStep(r)
	}
	for _, check := range r.Checks {
		a.tell("release.check", "Check {name}: {state} at {time}", "name", check.Name, "state", check.State, "time", timeText(check.Time))
	}
}

func (a *app) printStep(r *events.Rollout) {
	a.tell("release.step", "Step {step} of {steps} ({who}): {chosen} of {instances} instances, of which {count} have picked it up",
		"step", r.Step, "steps", len(r.Steps)+1, "who", r.Steps[r.Step-1], "chosen", r.Chosen, "instances", r.Instances, "count", r.PickedUp)
	if r.Paused != "" {
		a.tell("release.paused", "Paused: {why}", "why", r.Paused)
	}
	if left := r.BakeSecondsLeft; left != nil {
		a.tell("release.left", "Time left in this step: {time}", "time", time.Duration(*left)*time.Second)
	}
}

// releaseStatus is what a list adds to the status of an import that has not finished, or "".
func releaseStatus(imp *events.Import) string {
	switch r := imp.Rollout; {
	case imp.Status == events.Scheduled:
		return zonedText(*imp.ScheduledAt)
	case imp.Status != events.Rolling:
		return ""
	case r.Paused != "":
		return fmt.Sprintf("paused at step %d of %d", r.Step, len(r.Steps)+1)
	default:
		return fmt.Sprintf("step %d of %d", r.Step, len(r.Steps)+1)
	}
}

// awaitEnd returns an import once it has ended, or cannot go on without a person.
func awaitEnd(ctx context.Context, c *client.Client, id string) (*events.Import, error) {
	imp, err := c.GetImport(ctx, id, 0)
	for err == nil {
		imp, err = c.Await(ctx, id, nil)
		if err != nil || !imp.Status.Unfinished() || (imp.Status == events.Rolling && imp.Options.Bake == "") {
			break
		}
		if !loop.Sleep(ctx, time.Second, nil) {
			err = ctx.Err()
		}
	}
	return imp, err
}
