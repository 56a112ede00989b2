package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net/url"
	"os"
	"os/signal"
	"syscall"
	"time"

	"github.com/spf13/cobra"

	"github.com/sluice/sluice/internal/node"
	"github.com/sluice/sluice/internal/settings"
)

func (a *app) serveCommand() *cobra.Command {
	var only []string
	var listen string
	cmd := &cobra.Command{
		Use: "serve", Short: "Run the services, the API and the web console", Args: takes(0),
		RunE: func(cmd *cobra.Command, _ []string) (err error) {
			if err := node.CheckServices(only); err != nil || len(only) == 0 {
				return usagef("--only: %w", cmp.Or(err, errors.New("name at least one service")))
			}
			// It would otherwise end the process, even before there is anything to reload.
			hangUps := make(chan os.Signal, 1)
			signal.Notify(hangUps, syscall.SIGHUP)
			source := node.SettingsSource{File: a.settingsFile(), Load: func() (settings.Settings, error) {
				s, err := a.settings()
				s.Listen = cmp.Or(listen, s.Listen)
				return s, err
			}}
			s, err := source.Load()
			if err != nil {
				return err
			}
			log := a.logger(s, slog.LevelDebug)
			// Closing a connection to a server that has gone silent can outlast any deadline of ours.
			context.AfterFunc(cmd.Context(), func() {
				time.Sleep(s.ShutdownGrace * 95 / 100)
				log.Error("shutdownGrace is over; exiting with connections still open")
				os.Exit(exitFailed)
			})
			n, err := node.Open(cmd.Context(), s, version(), log)
			if err != nil {
				return err
			}
			defer func() { err = errors.Join(err, n.Close()) }()
			server, err := n.Listen(only)
			if err != nil {
				return err
			}
			server.Follow(source, s, hangUps)
			log.Info("listening", "url", server.URL, "services", only, "version", version())
			if s.Embedded() {
				if err := a.welcome(server); err != nil {
					return errors.Join(err, server.Shutdown())
				}
			}
			defer log.Info("stopped")
			return server.Run(cmd.Context())
		},
	}
	cmd.Flags().StringSliceVar(&only, "only", node.Services, "the `services` to run; the embedded default needs them all")
	cmd.Flags().StringVar(&listen, "listen", "", "the `address` to listen on (SLUICE_LISTEN, default 127.0.0.1:8080)")
	return cmd
}

// welcome says how to reach an embedded server. Output may be kept as a log, so the
// link holds a token that ends with this process, never the admin token itself.
func (a *app) welcome(server *node.Server) error {
	token := "\"$SLUICE_ADMIN_TOKEN\""
	if server.TokenFile != "" {
		token = "\"$(cat " + shellWord(server.TokenFile) + ")\""
	}
	fmt.Fprintf(a.out, "Sluice is running on the data folder %s\n", server.Settings.DataDir)
	fmt.Fprintf(a.out, "  Console:  %s/#token=%s\n", server.URL, url.QueryEscape(server.LinkToken))
	fmt.Fprintf(a.out, "  Commands: export SLUICE_SERVER=%s SLUICE_TOKEN=%s\n", server.URL, token)
	return server.Advertise(server.URL)
}
