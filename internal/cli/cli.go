// Package cli is the commands of sluice. They call the API through package client, on a server or in their own process.
package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"slices"
	"strings"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/sluice/sluice/internal/catalog"
	"github.com/sluice/sluice/pkg/events"
)

// The exit statuses, beside 0.
const (
	exitFailed     = 1
	exitUsage      = 2
	exitPartial    = 3
	exitProposed   = 4
	exitChanges    = 5
	exitUnfinished = 6
)

// exit is the error of a command that has already said what went wrong.
type exit int

func (e exit) Error() string { return fmt.Sprint("exit status ", int(e)) }

// usageError is a mistake in the arguments that cobra cannot see.
type usageError struct{ error }

func usagef(format string, args ...any) error { return usageError{fmt.Errorf(format, args...)} }

// app is what every command shares.
type app struct {
	out, err io.Writer
	json     bool
	language catalog.Language
	// exitCode makes a preview that has changes end with exitChanges.
	exitCode bool
	// reason, force and release go with every change that the command asks for.
	reason  string
	force   bool
	release events.Release
	// These flags override the settings.
	config, server, dataDir string
	// started is false until cobra has accepted the command line.
	started bool
	// startWorkers starts the embedded default's workers, unless they already run. It is nil when commands call a server.
	startWorkers func()
}

// Main runs the command that the process was started with, and exits.
func Main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, stop) // a second signal ends the process at once
	os.Exit((&app{out: os.Stdout, err: os.Stderr, language: localLanguage()}).execute(ctx, os.Args[1:]))
}

func (a *app) root() *cobra.Command {
	root := &cobra.Command{
		Use:   "sluice",
		Short: "Import configuration from spreadsheets, all at once or not at all, and export reports",
		Long: `Sluice imports configuration from spreadsheets, all at once or not at all, and exports reports.

With SLUICE_SERVER and SLUICE_TOKEN set, commands call that server. Otherwise they
work on the data folder (./sluice-data), with nothing else to install.

Exit status: 0 success, 1 failed or refused, 2 wrong usage, 3 partly applied or truncated,
4 waiting for approval, 5 a preview has changes (with --exit-code), 6 scheduled or being rolled out.`,
		Version:       version(),
		SilenceErrors: true, SilenceUsage: true,
		PersistentPreRunE: func(cmd *cobra.Command, _ []string) error {
			err := errors.Join(cmd.ValidateRequiredFlags(), cmd.ValidateFlagGroups())
			a.started = err == nil
			return err
		},
	}
	flags := root.PersistentFlags()
	flags.BoolVar(&a.json, "json", false, "print the API's object, and nothing else, on standard output")
	flags.StringVar(&a.config, "config", "", "the settings `file` (SLUICE_CONFIG)")
	flags.StringVar(&a.server, "server", "", "the `URL` of the server to call (SLUICE_SERVER)")
	flags.StringVar(&a.dataDir, "data-dir", "", "the embedded default's data `folder` (SLUICE_DATA_DIR)")
	cobra.EnableCommandSorting = false
	group := func(title string, commands ...*cobra.Command) {
		root.AddGroup(&cobra.Group{ID: title, Title: title + ":"})
		for _, cmd := range commands {
			cmd.GroupID = title
			root.AddCommand(cmd)
		}
	}
	group("Changing configuration", a.importCommand(), a.setCommand(), a.deleteCommand(), a.importsCommand(), a.applyCommand(),
		a.approveCommand(), a.rejectCommand(), a.advanceCommand(), a.cancelCommand(), a.retryCommand(), a.rollbackCommand())
	group("Previews of wider changes", a.promoteCommand(), a.restoreCommand(), a.replaceCommand())
	group("Looking", a.getCommand(), a.historyCommand(), a.searchCommand(), a.diffCommand(), a.exportCommand(), a.auditCommand())
	group("Applications", a.runCommand(), a.renderCommand(), a.instancesCommand())
	group("Setting up", a.serveCommand(), a.loginCommand(), a.tokenCommand(), a.doctorCommand())
	const rare = "Rarely needed"
	group(rare, a.templateCommand(), a.retireCommand(), a.watchCommand(), a.reportsCommand(), a.exportsCommand(), a.accessCommand(),
		a.logoutCommand(), a.migrateCommand(), a.deadLettersCommand(), a.rekeyCommand(), a.recoverCommand(), a.versionCommand())
	root.SetHelpCommandGroupID(rare)
	root.SetCompletionCommandGroupID(rare)
	return root
}

func (a *app) execute(ctx context.Context, args []string) (status int) {
	root := a.root()
	root.SetArgs(args)
	root.SetOut(a.out)
	root.SetErr(a.err)
	cmd, err := root.ExecuteContextC(ctx)
	if code, ok := errors.AsType[exit](err); ok || err == nil {
		return int(code)
	}
	status = exitFailed
	failure := &events.Error{Code: events.CodeInternal, Message: err.Error(), Details: []events.Detail{}}
	if refusal, ok := errors.AsType[*events.Error](err); ok {
		failure = refusal
	}
	text := err.Error()
	if _, wrong := errors.AsType[usageError](err); wrong || !a.started {
		status = exitUsage
		failure.Code = events.CodeInvalid
		text = fmt.Sprintf("%s\nUsage: %s\nFor more, run: %s --help", strings.TrimSpace(text), cmd.UseLine(), cmd.CommandPath())
	}
	// A bad flag can stop the parser before it reaches --json.
	if a.json || (!a.started && slices.Contains(args, "--json")) {
		_ = a.printJSON(failure) // the text below still says it
	}
	fmt.Fprintln(a.err, "sluice:", printable(text, "\n\t"))
	return status
}

// takes checks the number of arguments against the names in a command's Use line.
func takes(counts ...int) cobra.PositionalArgs {
	return func(cmd *cobra.Command, args []string) error {
		switch {
		case slices.Contains(counts, len(args)):
			return nil
		case len(args) > slices.Max(counts):
			return errors.New("too many arguments; quote one that holds spaces")
		}
		return fmt.Errorf("%s is missing", strings.Trim(strings.Fields(cmd.Use)[len(args)+1], "[]"))
	}
}
