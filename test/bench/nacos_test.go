//go:build bench

package bench

import (
	"errors"
	"fmt"
	"runtime"
	"runtime/debug"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"

	"github.com/sluice/sluice/test/internal/cluster"
	"github.com/sluice/sluice/test/internal/nacostest"
	"github.com/sluice/sluice/test/stacktest"
)

// upkeepPeriod is how often a reader repeats its slowest upkeep, so any such stretch has the same statements.
const upkeepPeriod = 30 * time.Second

func TestTenThousandNacosListeners(t *testing.T) {
	const listeners = 10_000
	c, got := cluster.New(t), newSamples(t)
	dsn, statements := countStatements(t, c.DSN)
	address := fmt.Sprint("127.0.0.1:", stacktest.FreePort(t))
	writer, reader := c.Start("").Admin, c.Start("reader", "SLUICE_MYSQL_DSN="+dsn, "SLUICE_NACOS_LISTEN="+address)
	fillFleetApps(t, writer)
	const without, with = "The reader's statements with no listeners", "The reader's statements with 10,000 idle listeners"
	got.add(without, perSecond(statements, upkeepPeriod), "a second")

	fleet, ticket := make([]nacosListener, listeners), nacostest.Login(t, reader.URL, cluster.AdminToken)
	for i := range fleet {
		fleet[i] = nacosListener{nacostest.Dial(t, address, ticket), nacostest.Config{Tenant: "prod", DataID: fleetApp(i) + ".yaml"}}
	}
	// The clients share the reader's cores, so their garbage is collected only between steps.
	defer debug.SetGCPercent(debug.SetGCPercent(-1))
	// all starts a step in every listener. await returns how long after a time each one ended it.
	all := func(step func(*nacosListener) error) (await func(time.Time) []float64) {
		var group errgroup.Group
		ended := make([]time.Time, listeners)
		for i := range fleet {
			group.Go(func() error {
				defer func() { ended[i] = time.Now() }()
				return step(&fleet[i])
			})
		}
		return func(began time.Time) (seconds []float64) {
			require.NoError(t, group.Wait())
			for _, end := range ended {
				seconds = append(seconds, end.Sub(began).Seconds())
			}
			return seconds
		}
	}
	all((*nacosListener).catchUp)(time.Now())
	time.Sleep(5 * time.Second) // the instances are saved
	// Meanwhile each listens again, as a real one does every three minutes.
	relisten := time.AfterFunc(time.Second, func() {
		for _, l := range fleet {
			_, _ = l.Listen(l.has)
		}
	})
	defer relisten.Stop()
	got.add(with, perSecond(statements, upkeepPeriod), "a second")

	const delay = "10,000 listeners: from the upload of a one-key change until told, p99"
	for round := range *repeats {
		file := writeRows(t, fleetApps, func(i int) (string, string, string) { return fleetApp(i), "changed", fmt.Sprint(round) })
		told := all(func(l *nacosListener) error { _, err := l.Told(); return err })
		runtime.GC()
		began := time.Now()
		upload(t, writer, file, fleetApps)
		got.add(delay, quantile(told(began), 0.99), "s")
		began = time.Now()
		got.add("10,000 listeners: then fetching it and listening again, p99", quantile(all((*nacosListener).catchUp)(began), 0.99), "s")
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
