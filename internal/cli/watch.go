package cli

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"github.com/sluice/sluice/internal/loop"
	"github.com/sluice/sluice/pkg/client"
	"github.com/sluice/sluice/pkg/events"
)

func (a *app) watchCommand() *cobra.Command {
	var reveal bool
	cmd := &cobra.Command{
		Use: "watch APP ENV", Short: "Print a namespace, then its changes as they are published", Args: takes(2),
		Long: "Print a namespace, then its changes as they are published, until interrupted.\n" +
			"With --json, each new revision is the whole namespace on one line.",
		RunE: a.withClient(func(ctx context.Context, c *client.Client, args []string) error {
			if a.startWorkers != nil {
				// This command holds the data folder, so no other process could publish anything for it to see.
				return errors.New("watch needs a server: run `sluice serve`, then set SLUICE_SERVER and SLUICE_TOKEN as it says")
			}
			return a.watch(ctx, c, args[0], args[1], reveal)
		}),
	}
	cmd.Flags().BoolVar(&reveal, "reveal", false, revealHelp)
	return cmd
}

func (a *app) watch(ctx context.Context, c *client.Client, app, env string, reveal bool) error {
	seen := &events.Namespace{}
	var wait time.Duration // zero for the first request, which answers at once
	for ; ctx.Err() == nil; wait = 30 * time.Second {
		ns, err := c.Next(ctx, app, env, seen.Revision, wait, reveal)
		status := client.Code(err) / 100
		switch {
		case ctx.Err() != nil:
		case errors.Is(err, client.ErrNotModified):
			if wait == 0 {
				fmt.Fprintln(a.err, "Nothing has been published there yet; waiting.")
			}
			loop.Sleep(ctx, 100*time.Millisecond, nil)
		case err != nil && (wait == 0 || (status != 0 && status < http.StatusTooManyRequests)):
			return err
		case err != nil:
			fmt.Fprintln(a.err, "Trying again:", printable(err.Error(), ""))
			loop.Sleep(ctx, 2*time.Second, nil)
		case a.json || seen.Revision == 0:
			seen = ns
			if err := a.printNamespace(ns, nil); err != nil {
				return err
			}
		default:
			a.say("\n%s  revision %d", timeText(time.Now()), ns.Revision)
			a.table("  ", differences(seen, ns))
			seen = ns
		}
	}
	return nil
}

func differences(before, after *events.Namespace) (rows [][]string) {
	diffs := map[string]events.Diff{}
	for _, item := range before.Items {
		diffs[item.Key] = events.Diff{Key: item.Key, Old: &item}
	}
	for _, item := range after.Items {
		diffs[item.Key] = events.Diff{Key: item.Key, Old: diffs[item.Key].Old, New: &item}
	}
	for _, key := range slices.Sorted(maps.Keys(diffs)) {
		if d := diffs[key]; d.Old == nil || d.New == nil || d.Old.Version != d.New.Version {
			rows = append(rows, diffRows(d, false)...)
		}
	}
	return rows
}
