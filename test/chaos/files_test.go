package chaos

import (
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/sluice/sluice/pkg/client"
	"github.com/sluice/sluice/pkg/events"
	"github.com/sluice/sluice/test/chaos/history"
)

// The author writes config files into the layers of the protected app, and changes which shared apps it includes.
const (
	protectedBase        = "payments/base"
	sharedOne, sharedTwo = "shared-one/prod", "shared-two/prod"
)

// listsIn has the lists that each layer's files may have, so that which layer a list comes from depends on the includes.
var listsIn = map[string][]string{
	sharedOne: {"hosts", "queues"}, sharedTwo: {"hosts"}, protectedBase: {"queues", "zones"}, protected: {"zones"},
}

func protectedConfig(instance string) client.CacheConfig {
	app, env := split(protected)
	return client.CacheConfig{App: app, Env: env, Layers: true, Files: true, Instance: instance}
}

// startFiles adds config files and includes to the traffic. Every process must be one that knows of them.
func (r *rig) startFiles() {
	for number, reader := range r.readers {
		config := protectedConfig(fmt.Sprint("payer-", number))
		config.OnChange = func(_, after *client.Snapshot) {
			r.record(func() { r.h.LayeredReads = append(r.h.LayeredReads, sightOf(config, after)) })
		}
		cache := client.NewCache(reader.Admin, config)
		r.layeredCaches = append(r.layeredCaches, cache)
		r.watchers.Go(func() { cache.Poll(r.watching) })
	}
	r.repeat("author", 500*time.Millisecond, (*actor).author)
}

// author takes one step, and then reads what the protected app receives.
func (a *actor) author() (done bool) {
	cycle := int(a.cycles.Load())
	layer := []string{sharedOne, sharedTwo, protectedBase, protected}[cycle/3%4]
	switch cycle % 3 {
	case 0:
		done = a.publishFile(a.sendYAML(sharedOne)) && a.publishFile(a.sendYAML(sharedTwo)) && a.changeIncludes()
	case 1:
		done = a.publishFile(a.sendYAML(layer))
	default:
		done = a.publishFile(a.sendWholeFile(layer))
	}
	config, since := protectedConfig("a reader of files"), a.known()
	cache := client.NewCache(a.admin, config)
	if a.attempt(func(ctx context.Context) bool { return cache.Refresh(ctx) == nil }) && !cache.Snapshot().Stale {
		sight := sightOf(config, cache.Snapshot())
		sight.Since = since
		a.record(func() { a.h.LayeredReads = append(a.h.LayeredReads, sight) })
	}
	return done
}

// changeIncludes has the change approved while a file for a shared app is on its way.
func (a *actor) changeIncludes() bool {
	value := []string{"shared-one", "shared-two", "shared-one, shared-two", "shared-two, shared-one"}[a.IntN(4)]
	request := &history.Request{Rows: []history.Row{{Namespace: protectedBase, Key: history.IncludeKey, Value: value}}}
	id, ok := a.upload(request)
	if !ok || a.settled(id) == "" {
		return false
	}
	racing, racingID := a.sendYAML([]string{sharedOne, sharedTwo}[a.IntN(2)])
	return a.publishFile(request, id) && a.publishFile(racing, racingID)
}

// publishFile has an import approved, if it asks for that.
func (a *actor) publishFile(request *history.Request, id string) bool {
	return id != "" && a.decide(id, func() bool { return a.reviewAndApprove(a.client(token("approver")), id, request) })
}

// sendYAML sends keys of several types in a new order, and lists of new lengths. No value is one that its key has had.
func (a *actor) sendYAML(ns string) (*history.Request, string) {
	request := &history.Request{Forms: map[string]events.Form{}, Lists: listsIn[ns]}
	var file strings.Builder
	write := func(key, before string) {
		value, form := fmt.Sprintf([]string{"%d", "00%d", "%d.10", "word-%d"}[a.IntN(4)], a.sent+1), events.FormPlain
		written := value
		if a.IntN(2) == 0 {
			written, form = `"`+value+`"`, ""
		}
		file.WriteString(before + written + "\n")
		request.Rows, request.Forms[key] = append(request.Rows, history.Row{Namespace: ns, Key: key, Value: value}), form
	}
	for _, number := range a.Perm(16)[:12] {
		write(fmt.Sprint("s", number), fmt.Sprint("s", number, ": "))
	}
	for _, list := range request.Lists {
		file.WriteString(list + ":\n")
		for index := range 1 + a.IntN(5) {
			write(fmt.Sprintf("%s[%d]", list, index), "  - ")
		}
	}
	return request, a.sendConfigFile(request, file.String(), "yaml")
}

func (a *actor) sendWholeFile(ns string) (*history.Request, string) {
	const key = "payments.conf"
	text := fmt.Sprintf("# %s\n\n\t名称 = \"007\"  \n${HOME}, \\n", a.next())
	request := &history.Request{Rows: []history.Row{{Namespace: ns, Key: key, Value: text}}, Forms: map[string]events.Form{key: events.FormFile}}
	return request, a.sendConfigFile(request, text, "file")
}

// sendConfigFile returns no id if the traffic has stopped.
func (a *actor) sendConfigFile(request *history.Request, text, format string) (id string) {
	app, env := split(request.Rows[0].Namespace)
	id, _ = a.uploadFile(request, text, events.ImportOptions{Format: format, App: app, Env: env})
	return id
}
