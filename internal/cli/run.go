package cli

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"os/signal"
	"slices"
	"syscall"
	"time"

	"github.com/spf13/cobra"

	"github.com/sluice/sluice/pkg/client"
)

// runner is one run of sluice run.
type runner struct {
	*follower
	restart     bool
	stopTimeout time.Duration
	// allowed are the variables that keys may set, although they decide what is loaded or run.
	allowed, argv []string
}

func (a *app) runCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use: "run APP ENV[,ENV...] -- COMMAND...", Short: "Start a program with its configuration as environment variables",
		Long: "Start a program with an app's configuration, its layers merged and its secrets revealed, as environment variables:\n" +
			"pool.size is POOL_SIZE. Signals go to the program, and its exit status becomes this command's.",
		Example: "  sluice run billing prod --restart -- ./billing --port 8000",
		Args: func(cmd *cobra.Command, args []string) error {
			if cmd.ArgsLenAtDash() != 2 || len(args) == 2 {
				return errors.New("give the app and the env, then --, then the command")
			}
			return nil
		},
	}
	r := &runner{follower: a.newFollower(cmd.Flags())}
	cmd.Flags().BoolVar(&r.restart, "restart", false, "stop the program and start it again when its variables change")
	cmd.Flags().DurationVar(&r.stopTimeout, "stop-timeout", 30*time.Second,
		"how long a restart waits after SIGTERM before it kills the program")
	cmd.Flags().StringSliceVar(&r.allowed, "allow", nil,
		"let a key set this `variable`, such as PATH, although it decides what is loaded or run")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		r.argv = args[2:]
		// The program starts only after this, so that it does not hold the embedded default's data folder.
		if err := a.withClient(r.fetch)(cmd, args); err != nil {
			return err
		}
		return r.supervise(cmd.Context())
	}
	return cmd
}

func (r *runner) fetch(ctx context.Context, c *client.Client, args []string) error {
	if err := r.requireServer("--restart"); r.restart && err != nil {
		return err
	}
	r.follows = r.restart
	return r.load(ctx, c, args[0], args[1])
}

// supervise runs the program until it ends for a reason other than a restart.
func (r *runner) supervise(ctx context.Context) error {
	signals := make(chan os.Signal, 8)
	for _, passed := range passedSignals {
		if !signal.Ignored(passed) { // the program inherits that, as under nohup
			signal.Notify(signals, passed)
		}
	}
	defer signal.Stop(signals)
	variables, err := r.variables()
	if err != nil {
		return err
	}
	running, err := r.start(variables)
	if err != nil {
		return err
	}
	if r.restart {
		go r.cache.Poll(ctx)
	}
	var next []string         // the variables of the restart that is under way
	var kill <-chan time.Time // not nil while one is
	for {
		select {
		case received := <-signals:
			running.signal(received)
		case <-r.changed:
			if variables, err = r.variables(); err != nil {
				r.warn(fmt.Errorf("the program keeps its configuration: %w", err))
				continue
			}
			next = variables
			if kill == nil && !slices.Equal(next, running.variables) {
				fmt.Fprintln(r.err, "The configuration has changed; restarting.")
				running.signal(syscall.SIGTERM)
				kill = time.After(r.stopTimeout)
			}
		case <-kill:
			running.signal(os.Kill)
		case status := <-running.ended:
			if kill == nil || ctx.Err() != nil {
				return exit(status)
			}
			kill = nil
			if running, err = r.startAgain(next, running.variables); err != nil {
				return err
			}
		}
	}
}

// startAgain goes back to the old variables if the system refuses the new, as it does when they are too large.
func (r *runner) startAgain(variables, old []string) (*program, error) {
	running, err := r.start(variables)
	if err != nil {
		r.warn(errors.New("starting with the configuration from before"))
		return r.start(old)
	}
	return running, nil
}

// A shell's statuses for a program that it cannot start.
const (
	exitCannotRun = 126
	exitNotFound  = 127
)

// start says why it has failed, and returns that as an exit status.
func (r *runner) start(variables []string) (*program, error) {
	p := &program{variables: variables, stopTimeout: r.stopTimeout, apart: r.restart || !holdsTerminal()}
	err := p.start(r.argv, inheritedVariables())
	status := exitCannotRun
	switch {
	case err == nil:
		return p, nil
	case errors.Is(err, syscall.E2BIG):
		err = errors.New("the configuration is larger than this system lets an environment be; use `sluice render` and a file")
	case errors.Is(err, exec.ErrNotFound), errors.Is(err, fs.ErrNotExist):
		status = exitNotFound
	}
	fmt.Fprintln(r.err, "sluice: cannot start the program:", printable(err.Error(), ""))
	return nil, exit(status)
}
