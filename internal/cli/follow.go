package cli

import (
	"context"
	"errors"
	"fmt"

	"github.com/spf13/pflag"

	"github.com/sluice/sluice/pkg/client"
	"github.com/sluice/sluice/pkg/events"
)

// follower holds an app's configuration for render and run.
type follower struct {
	*app
	copyPath, instance string
	// withFiles makes it hold the whole files too.
	withFiles bool
	// follows is true if it will keep fetching. Otherwise no abort could reach it, so it takes part in rollouts only if it is named.
	follows bool

	cache *client.Cache
	// changed holds a token while there is a snapshot that items has not returned.
	changed chan struct{}
}

func (a *app) newFollower(flags *pflag.FlagSet) *follower {
	f := &follower{app: a, changed: make(chan struct{}, 1)}
	flags.StringVar(&f.copyPath, "copy", "",
		"keep the last configuration, secrets too, in this `file`, and start from it while Sluice is down")
	flags.StringVar(&f.instance, "instance", "", "the `name` under which sluice instances lists this one (default: host and process id)")
	return f
}

// load fetches the configuration, or else takes it from the copy.
func (f *follower) load(ctx context.Context, c *client.Client, app, envs string) error {
	f.cache = client.NewCache(c, client.CacheConfig{
		App: app, Env: envs, Layers: true, Files: f.withFiles, Instance: f.instance, File: f.copyPath,
		SkipRollouts: !f.follows && f.instance == "", OnError: f.warn,
		OnChange: func(_, _ *client.Snapshot) {
			select {
			case f.changed <- struct{}{}:
			default:
			}
		},
	})
	err := f.cache.Refresh(ctx)
	f.warnIfStale(f.cache.Snapshot().Stale)
	if !f.cache.Snapshot().FromDisk {
		return err
	}
	f.warn(fmt.Errorf("starting from the copy in %s, which may be out of date: %w", f.copyPath, err))
	return nil
}

// requireServer refuses a flag that waits for changes when this command holds the data folder, since nobody could publish one.
func (f *follower) requireServer(flag string) error {
	if f.startWorkers == nil {
		return nil
	}
	return errors.New(flag + " needs a server: run `sluice serve`, then set SLUICE_SERVER and SLUICE_TOKEN as it says")
}

// items returns the latest configuration, in order.
func (f *follower) items() []events.ResolvedItem {
	select {
	case <-f.changed:
	default:
	}
	return f.cache.Snapshot().Items()
}

func (f *follower) warn(err error) { fmt.Fprintln(f.err, "Warning:", printable(err.Error(), "\n")) }
