package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/spf13/cobra"

	"github.com/sluice/sluice/internal/render"
	"github.com/sluice/sluice/pkg/client"
)

// runner is one run of sluice run.
type runner struct {
	*follower
	restart     bool
	stopTimeout time.Duration
	argv        []string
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
	return r.load(ctx, c, args[0], args[1])
}

// supervise runs the program until it ends for a reason other than a restart.
func (r *runner) supervise(ctx context.Context) error {
	signals := make(chan os.Signal, 8)
	signal.Notify(signals, passedSignals...)
	defer signal.Stop(signals)
	variables, err := render.Variables(r.items())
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
			if variables, err = render.Variables(r.items()); err != nil {
				r.warn(fmt.Errorf("the program keeps its configuration: %w", err))
				continue
			}
			next = variables
			if kill == nil && !slices.Equal(slices.Sorted(slices.Values(next)), slices.Sorted(slices.Values(running.variables))) {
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
		r.warn(fmt.Errorf("starting with the configuration from before: %w", err))
		return r.start(old)
	}
	return running, nil
}

// start gives the program this command's environment, without the token, under its configuration.
func (r *runner) start(variables []string) (*program, error) {
	inherited := slices.DeleteFunc(os.Environ(), func(variable string) bool {
		return strings.HasPrefix(variable, "SLUICE_TOKEN=") || strings.HasPrefix(variable, "SLUICE_TOKEN_FILE=")
	})
	return startProgram(r.argv, inherited, variables)
}

// program is a process that sluice run has started.
type program struct {
	process   *os.Process
	variables []string
	// ended gives the exit status as a shell would: 128 and the signal's number, if a signal ended it.
	ended chan int
}

func startProgram(argv, inherited, variables []string) (*program, error) {
	command := exec.Command(argv[0], argv[1:]...)
	command.Env = slices.Concat(inherited, variables)
	command.Stdin, command.Stdout, command.Stderr = os.Stdin, os.Stdout, os.Stderr
	if err := command.Start(); errors.Is(err, syscall.E2BIG) {
		return nil, errors.New("the configuration is larger than this system lets an environment be; use `sluice render` and a file")
	} else if err != nil {
		return nil, fmt.Errorf("cannot start the program: %w", err)
	}
	p := &program{process: command.Process, variables: variables, ended: make(chan int, 1)}
	go func() {
		_ = command.Wait() // the state says how it ended
		status := command.ProcessState.ExitCode()
		if wait, ok := command.ProcessState.Sys().(syscall.WaitStatus); ok && wait.Signaled() {
			status = 128 + int(wait.Signal())
		}
		p.ended <- status
	}()
	return p, nil
}

// signal does nothing if the program has ended, or if the system has no such signal.
func (p *program) signal(s os.Signal) { _ = p.process.Signal(s) }
