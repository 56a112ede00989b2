package chaos

import (
	"context"
	"fmt"
	"hash/fnv"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/sluice/sluice/internal/loop"
	"github.com/sluice/sluice/pkg/events"
	"github.com/sluice/sluice/test/chaos/history"
	"github.com/sluice/sluice/test/internal/cluster"
	"github.com/sluice/sluice/test/wait"
)

// callTimeout is how long traffic waits for a process that may be frozen.
const callTimeout = 4 * time.Second

// Imports overlap within an app, and the other app goes on while one is stuck.
var (
	apps = []string{"billing", "search"}
	envs = []string{"dev", "test", "prod"}
)

const (
	// Only edits and small events touch quiet, so it has revisions to announce even while Kafka is down.
	quiet = "quiet/prod"
	// Only the planner writes source, so it knows what a promotion copies to target.
	source, target = "catalog/dev", "catalog/prod"
	// Only proposals reach protected, and the base beneath it, so they start empty.
	protected = "payments/prod"
)

// shared are the namespaces that anyone may write.
func shared() []string {
	all := []string{quiet}
	for _, app := range apps {
		for _, env := range envs {
			all = append(all, app+"/"+env)
		}
	}
	return append(all, target)
}

// namespaces are those that the first import fills.
func namespaces() []string {
	return slices.Concat(shared(), podNamespaces, []string{source, apps[1] + "/" + lockedEnv})
}

func split(namespace string) (app, env string) {
	app, env, _ = strings.Cut(namespace, "/")
	return app, env
}

func senders() []string {
	names := []string{"seeder", "editor", "reporter", "planner", "trickler", "releaser", "includer", "author"}
	for _, app := range apps {
		names = append(names, app+"-uploader", app+"-undoer", app+"-upstream")
	}
	return names
}

// actor is one user or system, doing the same thing over and over.
type actor struct {
	*rig
	*rand.Rand
	name   string
	sent   int
	cycles atomic.Int64
}

func (r *rig) newActor(name string) *actor {
	hash := fnv.New64()
	hash.Write([]byte(name))
	return &actor{rig: r, name: name, Rand: rand.New(rand.NewPCG(*seed, hash.Sum64()))}
}

// repeat starts an actor. Its cycle reports whether it got its work done.
func (r *rig) repeat(name string, pause time.Duration, cycle func(*actor) bool) {
	a := r.newActor(name)
	r.actors = append(r.actors, a)
	r.writers.Go(func() {
		for loop.Sleep(r.writing, time.Duration(a.Int64N(int64(pause))), nil) {
			if cycle(a) {
				a.cycles.Add(1)
			}
		}
	})
}

// persist repeats a call until it succeeds or the traffic stops.
func (r *rig) persist(call func(context.Context) bool) bool {
	for !r.attempt(call) {
		if !r.pause() {
			return false
		}
	}
	return true
}

// pause waits between two tries. It returns false once the traffic has stopped.
func (r *rig) pause() bool { return loop.Sleep(r.writing, 100*time.Millisecond, nil) }

func (r *rig) attempt(call func(context.Context) bool) bool {
	ctx, cancel := context.WithTimeout(r.t.Context(), callTimeout)
	defer cancel()
	return call(ctx)
}

// startTraffic fills every namespace, and then sets the actors going.
func (r *rig) startTraffic(readers ...*cluster.Process) {
	r.readers = readers
	seeder, first := r.newActor("seeder"), history.Request{}
	for _, ns := range namespaces() {
		for key := range 20 {
			first.Rows = append(first.Rows, history.Row{Namespace: ns, Key: fmt.Sprint("k", key), Value: "first"})
		}
	}
	first.Rows = append(first.Rows, history.Row{Namespace: apps[1] + "/" + lockedEnv, Key: "k0.password", Value: canary + "first"})
	giveUp := time.AfterFunc(*patience, r.stopWriting)
	id, _ := seeder.upload(&first)
	require.Equal(r.t, events.Success, seeder.settled(id), "the first import")
	giveUp.Stop()

	for _, app := range apps {
		r.repeat(app+"-uploader", 1500*time.Millisecond, func(a *actor) bool { return a.uploadSeveral(app) })
		r.repeat(app+"-undoer", time.Second, func(a *actor) bool { return a.uploadAndUndo(app) })
		if r.bus != nil {
			r.repeat(app+"-upstream", 1500*time.Millisecond, func(a *actor) bool { return a.sendSeveral(app) })
		}
	}
	r.repeat("editor", 600*time.Millisecond, (*actor).edit)
	r.repeat("reader", 200*time.Millisecond, (*actor).read)
	r.repeat("reporter", time.Second, (*actor).export)
	if r.bus != nil {
		r.repeat("trickler", 2*time.Second, (*actor).trickle)
	}
	r.repeat("planner", time.Second, (*actor).plan)
	r.repeat("proposer", 2*time.Second, (*actor).propose)
	r.repeat("viewer", 3*time.Second, (*actor).pry)
	r.repeat("vandal", 3*time.Second, (*actor).vandalize)
	r.repeat("resolver", 400*time.Millisecond, (*actor).readLayers)
	for _, reader := range readers {
		r.followLayers(reader.Admin)
	}
}

// resumed waits until every actor has finished what it was doing and then done it
// once more, and until all that was published by then has been announced.
func (r *rig) resumed() bool {
	targets := map[*actor]int64{}
	for _, a := range r.actors {
		targets[a] = a.cycles.Load() + 2
	}
	behind := func(a *actor) bool { return a.cycles.Load() < targets[a] }
	if !wait.Within(*patience, func() bool { return !slices.ContainsFunc(r.actors, behind) }) {
		for _, a := range slices.DeleteFunc(slices.Clone(r.actors), func(a *actor) bool { return !behind(a) }) {
			r.record(func() {
				r.h.Unfinished = append(r.h.Unfinished, a.name+" got no work done after the faults had stopped")
			})
		}
		return false
	}
	published := r.known()
	return r.bus == nil || wait.Within(*patience, func() (all bool) {
		r.record(func() {
			all = !slices.ContainsFunc(namespaces(), func(ns string) bool { return r.announced[ns] < published[ns] })
		})
		return all
	})
}

// known returns the revisions that are known to be published.
func (r *rig) known() (published map[string]int64) {
	r.record(func() { published = maps.Clone(r.published) })
	return published
}

func (r *rig) learn(ns string, revision int64) {
	r.record(func() { r.published[ns] = max(r.published[ns], revision) })
}
