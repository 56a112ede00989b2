//go:build bench

package bench

import (
	"errors"
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"

	"github.com/sluice/sluice/test/internal/cluster"
	"github.com/sluice/sluice/test/internal/nacostest"
	"github.com/sluice/sluice/test/stacktest"
)

func TestTenThousandNacosListeners(t *testing.T) {
	const listeners, apps, keys = 10_000, 100, 200
	c, got := cluster.New(t), newSamples(t)
	dsn, statements := countStatements(t, c.DSN)
	address := fmt.Sprint("127.0.0.1:", stacktest.FreePort(t))
	writer, reader := c.Start("").Admin, c.Start("reader", "SLUICE_MYSQL_DSN="+dsn, "SLUICE_NACOS_LISTEN="+address)
	app := func(i int) string { return fmt.Sprint("fleet", i%apps) }
	upload(t, writer, writeRows(t, apps*keys, func(i int) (string, string, string) {
		return app(i), fmt.Sprint("service.setting.", i/apps), fmt.Sprintf("https://host.internal.example/%016x", i)
	}), apps*keys)
	const without, with = "The reader's statements with no listeners", "The reader's statements with 10,000 idle listeners"
	got.add(without, perSecond(statements, 10*time.Second), "a second")

	fleet, ticket := make([]nacosListener, listeners), nacostest.Login(t, reader.URL, cluster.AdminToken)
	for i := range fleet {
		fleet[i] = nacosListener{nacostest.Dial(t, address, ticket), nacostest.Config{Tenant: "prod", DataID: app(i) + ".yaml"}}
	}
	all := func(step func(*nacosListener) error) (seconds []float64) {
		var group errgroup.Group
		began, seconds := time.Now(), make([]float64, listeners)
		for i := range fleet {
			group.Go(func() error {
				defer func() { seconds[i] = time.Since(began).Seconds() }()
				return step(&fleet[i])
			})
		}
		require.NoError(t, group.Wait())
		return seconds
	}
	all((*nacosListener).catchUp)
	time.Sleep(5 * time.Second) // the instances are saved
	// Meanwhile each listens again, as a real one does every three minutes.
	relisten := time.AfterFunc(time.Second, func() {
		for _, l := range fleet {
			_, _ = l.Listen(l.has)
		}
	})
	defer relisten.Stop()
	got.add(with, perSecond(statements, 10*time.Second), "a second")

	const delay = "10,000 listeners: from the upload of a one-key change until told, p99"
	for round := range *repeats {
		file := writeRows(t, apps, func(i int) (string, string, string) { return app(i), "changed", fmt.Sprint(round) })
		uploaded := make(chan struct{})
		go func() { defer close(uploaded); upload(t, writer, file, apps) }()
		got.add(delay, quantile(all(func(l *nacosListener) error { _, err := l.Told(); return err }), 0.99), "s")
		<-uploaded
		got.add("10,000 listeners: then fetching it and listening again, p99", quantile(all((*nacosListener).catchUp), 0.99), "s")
	}
	atMost("10,000 listeners: seconds until told, p99", got.median(delay), 1.5)
	atMost("10,000 listeners: the reader's peak MB", peakMB(t, reader), 600)
	atMost("10,000 idle listeners: statements over those with none", got.ratio(with, without), 1.15)
}

type nacosListener struct {
	*nacostest.Conn
	has nacostest.Config
}

func (l *nacosListener) catchUp() error {
	answer, err := l.Get(l.has)
	if l.has.MD5 = answer.MD5; err == nil && answer.ErrorCode == 0 {
		answer, err = l.Listen(l.has)
	}
	if err == nil && answer.ErrorCode != 0 {
		err = errors.New(answer.Message)
	}
	return err
}
