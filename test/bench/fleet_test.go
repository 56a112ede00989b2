//go:build bench

package bench

import (
	"bufio"
	"bytes"
	"context"
	"encoding/binary"
	"fmt"
	"io"
	"net"
	"net/http"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/go-sql-driver/mysql"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sluice/sluice/test/internal/cluster"
	"github.com/sluice/sluice/test/wait"
)

// fleet is watchers on one token. Each has a bare connection, so that the cores go to the server.
type fleet struct {
	t      *testing.T
	reader *cluster.Process
	size   int
	// arrivals has a time for each revision that a watcher gets.
	arrivals chan time.Time
}

// startFleet starts every watcher at once, and returns when all have loaded revision 1.
func startFleet(t *testing.T, reader *cluster.Process, size int, app func(int) string, query string) *fleet {
	f := &fleet{t: t, reader: reader, size: size, arrivals: make(chan time.Time, size)}
	var watchers sync.WaitGroup
	t.Cleanup(watchers.Wait)
	for i := range size {
		conn, err := net.Dial("tcp", strings.TrimPrefix(reader.URL, "http://"))
		require.NoError(t, err, "the benchmark needs `ulimit -n` above %d", size)
		context.AfterFunc(t.Context(), func() { _ = conn.Close() })
		watchers.Go(func() {
			err := f.watch(conn, "/api/v1/configs/"+app(i)+"/prod?"+query)
			assert.Error(t, t.Context().Err(), "a watcher failed: %v", err)
		})
	}
	f.delays(time.Now())
	return f
}

func (f *fleet) watch(conn net.Conn, path string) error {
	for answers, revision := bufio.NewReader(conn), 0; ; {
		fmt.Fprintf(conn, "GET %s&after=%d HTTP/1.1\r\nHost: sluice\r\nAccept-Encoding: gzip\r\nAuthorization: Bearer %s\r\n\r\n",
			path, revision, cluster.AdminToken)
		response, err := http.ReadResponse(answers, nil)
		if err != nil {
			return err
		}
		_, err = io.Copy(io.Discard, response.Body)
		_ = response.Body.Close()
		switch {
		case err != nil:
			return err
		case response.StatusCode == http.StatusNotModified:
		case response.Header.Get("ETag") == fmt.Sprintf(`"%d"`, revision+1):
			revision++
			f.arrivals <- time.Now()
		default:
			return fmt.Errorf("after revision %d came %s, with the ETag %s", revision, response.Status, response.Header.Get("ETag"))
		}
	}
}

// delays waits for every watcher to get one more revision and to wait again. It returns the seconds that each took.
func (f *fleet) delays(since time.Time) (seconds []float64) {
	for deadline := time.After(time.Minute); len(seconds) < f.size; {
		select {
		case at := <-f.arrivals:
			seconds = append(seconds, at.Sub(since).Seconds())
		case <-deadline:
			f.t.Fatalf("only %d of %d watchers have the revision", len(seconds), f.size)
		}
	}
	wait.Until(f.t, "the watchers are all waiting", func() bool {
		var metrics bytes.Buffer
		download(f.t, f.reader.URL+"/metrics", &metrics)
		return int(number(f.t, metrics.Bytes(), `\nsluice_reader_watchers (\S+)`)) == f.size
	})
	return seconds
}

// countStatements returns a DSN that leads through a proxy, which counts the commands that MySQL is sent.
// The server's own counters would include whoever else uses it.
func countStatements(t *testing.T, dsn string) (string, *atomic.Int64) {
	cfg, err := mysql.ParseDSN(dsn)
	require.NoError(t, err)
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	t.Cleanup(func() { _ = listener.Close() })
	database, count := cfg.Addr, new(atomic.Int64)
	go func() {
		for {
			client, err := listener.Accept()
			if err != nil {
				return
			}
			go relayCommands(client, database, count)
		}
	}()
	cfg.Addr = listener.Addr().String()
	return cfg.FormatDSN(), count
}

func relayCommands(client net.Conn, database string, count *atomic.Int64) {
	defer client.Close()
	server, err := net.Dial("tcp", database)
	if err != nil {
		return
	}
	defer server.Close()
	go func() { _, _ = io.Copy(client, server) }()
	// A packet starts with three bytes of length and a sequence number, which is 0 for a command.
	packets := bufio.NewReader(io.TeeReader(client, server))
	for {
		var header uint32
		if binary.Read(packets, binary.LittleEndian, &header) != nil {
			return
		}
		if header>>24 == 0 {
			count.Add(1)
		}
		_, _ = packets.Discard(int(header & 0xffffff)) // the next read fails too
	}
}
