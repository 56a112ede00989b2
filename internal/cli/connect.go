package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"os"

	"github.com/spf13/cobra"

	"github.com/sluice/sluice/internal/node"
	"github.com/sluice/sluice/internal/settings"
	"github.com/sluice/sluice/internal/store/health"
	"github.com/sluice/sluice/pkg/client"
	"github.com/sluice/sluice/pkg/events"
)

func (a *app) settingsFile() string { return cmp.Or(a.config, os.Getenv("SLUICE_CONFIG")) }

// settings lays the flags over the variables and the file.
func (a *app) settings() (settings.Settings, error) {
	s, err := settings.Load(a.settingsFile(), os.Environ())
	s.Server = cmp.Or(a.server, s.Server)
	s.DataDir = cmp.Or(a.dataDir, s.DataDir)
	return s, err
}

// logger writes text for the embedded default and JSON in production, unless a setting says otherwise.
func (a *app) logger(s settings.Settings, atLeast slog.Level) *slog.Logger {
	options := &slog.HandlerOptions{Level: s.LogLevel}
	if s.LogLevel != slog.LevelDebug {
		options.Level = max(s.LogLevel, atLeast)
	}
	if s.LogFormat == "json" || (s.LogFormat == "" && !s.Embedded()) {
		return slog.New(slog.NewJSONHandler(a.err, options))
	}
	return slog.New(slog.NewTextHandler(a.err, options))
}

// withNode opens the store, bus and blob store themselves, for a command that goes around the API.
func (a *app) withNode(ctx context.Context, use func(*node.Node) error) error {
	s, err := a.settings()
	if err != nil {
		return err
	}
	n, err := node.Open(ctx, s, version(), a.logger(s, slog.LevelError))
	if err != nil {
		return err
	}
	return errors.Join(use(n), n.Close())
}

// action is the body of a command that calls the API.
type action func(ctx context.Context, c *client.Client, args []string) error

// beforeResume annotates a command that must act before the embedded default resumes unfinished imports.
// Otherwise `sluice cancel` would first finish the import that it was asked to stop.
const beforeResume = "before-resume"

// withClient gives a command a client: of SLUICE_SERVER, or else of the embedded default in this process.
func (a *app) withClient(do action) func(*cobra.Command, []string) error {
	return func(cmd *cobra.Command, args []string) error {
		s, err := a.settings()
		if err != nil {
			return err
		}
		use := func(c *client.Client) error {
			return do(cmd.Context(), c.WithReason(a.reason).WithForce(a.force).WithRelease(a.release).WithLanguage(string(a.language)), args)
		}
		switch {
		case s.Server != "":
			return remotely(s, use)
		case !s.Embedded():
			// Running the services in this short-lived process would take on production's work, perhaps without its grants and rules.
			return errors.New("SLUICE_MYSQL_DSN is set, so this command needs a server: " +
				"run `sluice serve`, and set SLUICE_SERVER and SLUICE_TOKEN; " +
				"for the embedded default, unset SLUICE_MYSQL_DSN and SLUICE_KAFKA_BROKERS")
		}
		return a.embedded(cmd.Context(), s, cmd.Annotations[beforeResume] != "", use)
	}
}

func remotely(s settings.Settings, use func(*client.Client) error) error {
	return reach(s.Server, s.Token, func(c *client.Client) error { return use(withCredentials(c, s)) })
}

func reach(server, token string, use func(*client.Client) error) error {
	c, err := client.New(server, token)
	if err != nil {
		return fmt.Errorf("SLUICE_SERVER: %w", err)
	}
	err = use(c)
	if dial, ok := errors.AsType[*net.OpError](err); ok && dial.Op == "dial" {
		return &events.Error{Code: events.CodeUnavailable, Details: []events.Detail{},
			Message: fmt.Sprintf("%s; check SLUICE_SERVER, and that `sluice serve` is running there", err)}
	}
	return err
}

// embedded runs the services in this process, on a free loopback port, for as long as use takes.
func (a *app) embedded(ctx context.Context, s settings.Settings, skipResume bool, use func(*client.Client) error) (err error) {
	s.Listen, s.Nacos.Listen = "127.0.0.1:0", ""
	s.TLSCertFile, s.TLSKeyFile = "", ""
	n, err := node.Open(ctx, s, version(), a.logger(s, slog.LevelWarn))
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, n.Close()) }()
	if n.NewToken {
		fmt.Fprintf(a.err, "Made the data folder %s; the admin token is in %s\n", n.Settings.DataDir, n.TokenFile)
	}
	server, err := n.Listen(node.Services)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, server.Shutdown()) }()
	if err := server.Prepare(ctx); err != nil {
		return err
	}
	if skipResume {
		defer server.Work()
	} else if err := a.resume(ctx, server); err != nil {
		return err
	}
	c, err := client.New(server.URL, n.Settings.AdminToken)
	if err != nil {
		return err
	}
	a.startWorkers = server.Work
	return use(c)
}

// resume finishes what an earlier process left, so that the command sees its result.
func (a *app) resume(ctx context.Context, server *node.Server) error {
	drained, err := health.Drained(ctx, server.Store)
	server.Work()
	if drained || err != nil {
		return err
	}
	fmt.Fprintln(a.err, "First finishing the work that an earlier run left.")
	return server.Drain(ctx)
}
