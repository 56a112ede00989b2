package client

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"net/http"
	"strconv"
	"strings"
	"time"

	"github.com/sluice/sluice/pkg/events"
)

// firstFetchTimeout is how long a cache that has a copy on disk waits for Sluice before it starts from that.
const firstFetchTimeout = 5 * time.Second

// fetch brings the cache up to date, waiting up to wait for a change.
func (c *Cache) fetch(ctx context.Context, wait time.Duration) error {
	// Without a deadline, a connection that has gone silent would freeze the cache.
	timeout := wait + time.Minute
	mayUseCopy := c.config.File != "" && !c.isLoaded() && !c.triedCopy.Load()
	if mayUseCopy {
		timeout = firstFetchTimeout
	}
	fetching, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()

	base, fetchFrom := c.Snapshot(), c.fetchNamespace
	if base.FromDisk {
		// The copy may be of a database that has since been replaced.
		base, wait = &Snapshot{}, 0
	}
	if c.config.Layers {
		fetchFrom = c.fetchLayers
	}
	next, err := fetchFrom(fetching, base, wait)
	if errors.Is(err, ErrNotModified) {
		next, err = base, nil
	}
	switch {
	case err == nil:
		c.swap(base, next)
		c.markLoaded()
	case mayUseCopy && isOutage(err) && ctx.Err() == nil:
		c.triedCopy.Store(true)
		err = errors.Join(err, c.startFromCopy())
	}
	return err
}

// isOutage tells Sluice's being away from its refusing. A copy on disk must not outlive a withdrawn grant.
func isOutage(err error) bool {
	status := Code(err) / 100
	return status == 0 || status == http.StatusTooManyRequests || status >= http.StatusInternalServerError
}

// headers say who asks, and which rollouts it has.
func (c *Cache) headers(base *Snapshot) map[string]string {
	rollouts := cmp.Or(strings.Join(base.Rollouts(), ","), events.NoRollouts)
	if c.config.SkipRollouts {
		rollouts = events.SkipRollouts
	}
	return map[string]string{events.HeaderInstance: c.config.Instance, events.HeaderRollouts: rollouts}
}

func (c *Cache) fetchNamespace(ctx context.Context, base *Snapshot, wait time.Duration) (*Snapshot, error) {
	ns, header, err := callWithHeader[events.Namespace](ctx, c.client, request{
		method: http.MethodGet, path: route("configs", c.config.App, c.config.Env),
		query:  params{"after": strconv.FormatInt(base.Revision, 10), "wait": wait, "reveal": c.config.Reveal, "changes": base.Revision > 0},
		header: c.headers(base),
	})
	if err != nil {
		return nil, err
	}
	next := base.successor(ns.Since != 0, header)
	next.Revision = ns.Revision
	next.layers = append([]events.NamespaceRef{ns.NamespaceRef}, events.RolloutLayers(ns.Rollouts, base.Rollouts())...)
	for _, item := range ns.Items {
		if item.Deleted {
			delete(next.entries, item.Key)
		} else {
			next.entries[item.Key] = Entry{Value: *cmp.Or(item.Value, new("")), HotReload: item.HotReload, Masked: item.Masked}
		}
	}
	return next, nil
}

func (c *Cache) fetchLayers(ctx context.Context, base *Snapshot, wait time.Duration) (*Snapshot, error) {
	headers := c.headers(base)
	headers["If-None-Match"] = cmp.Or(base.etag, `"none"`)
	resolved, header, err := callWithHeader[events.Resolved](ctx, c.client, request{
		method: http.MethodGet, path: resolvedRoute(c.config.App, c.envs),
		query:  params{"wait": wait, "changes": base.etag != "", "files": c.config.Files},
		header: headers,
	})
	if err != nil {
		return nil, err
	}
	next := base.successor(resolved.Since != "", header)
	next.layers, next.includes = resolved.Layers, resolved.Includes
	for _, layer := range next.Layers() {
		next.Revision += layer.Revision
	}
	for _, key := range resolved.Deleted {
		next.remove(key)
	}
	for _, item := range resolved.Items {
		next.put(item)
	}
	return next, nil
}

// successor starts the snapshot that an answer gives: with s's entries, if the answer holds only changes.
func (s *Snapshot) successor(onlyChanges bool, header http.Header) *Snapshot {
	next := &Snapshot{
		entries: map[string]Entry{}, details: map[string]detail{}, etag: header.Get("ETag"), Stale: header.Get(events.HeaderStale) == "true",
	}
	if onlyChanges {
		maps.Copy(next.entries, s.entries)
		maps.Copy(next.details, s.details)
	}
	return next
}
