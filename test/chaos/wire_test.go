//go:build stack

package chaos

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"fmt"
	"io"
	"math/rand/v2"
	"net"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

// wire relays connections to a server one request at a time. It does what Toxiproxy
// cannot, which is to act on what a request says.
type wire struct {
	address string
	// size reads from a request's first four bytes how many follow.
	size func(header []byte) uint32
	// server says where a new connection goes.
	server func() string
	// watch sees every request.
	watch func(request []byte)
	// clockShift is added to what Sluice reads from MySQL's clock, in seconds.
	clockShift atomic.Int64

	mu   sync.Mutex
	loss *loss
	// open holds the MySQL connections that are in a transaction.
	open map[net.Conn]*transaction
	// largestWrite is the most item rows that a transaction has inserted.
	largestWrite int
}

// loss cuts connections at some of the requests that fit.
type loss struct {
	fits func(request []byte) bool
	// afterEffect lets the server carry the request out, and loses its reply.
	afterEffect bool
	lost        atomic.Int64
}

type transaction struct {
	began time.Time
	rows  int
}

func mysqlSize(header []byte) uint32 { return binary.LittleEndian.Uint32(header) & 0xffffff }

// statement fits the MySQL queries that start with one of the prefixes.
func statement(prefixes ...string) func([]byte) bool {
	return func(request []byte) bool {
		for _, prefix := range prefixes {
			if bytes.HasPrefix(request[4:], []byte("\x03"+prefix)) {
				return true
			}
		}
		return false
	}
}

// produce fits Kafka's requests with API key 0.
func produce(request []byte) bool { return bytes.HasPrefix(request[4:], []byte{0, 0}) }

func newWire(t *testing.T, server func() string, size func([]byte) uint32, watch func([]byte)) *wire {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	t.Cleanup(func() { listener.Close() })
	w := &wire{address: listener.Addr().String(), size: size, server: server, watch: watch, open: map[net.Conn]*transaction{}}
	go func() {
		for {
			client, err := listener.Accept()
			if err != nil {
				return
			}
			go w.relay(client)
		}
	}()
	return w
}

func (w *wire) relay(client net.Conn) {
	defer client.Close()
	server, err := net.Dial("tcp", w.server())
	if err != nil {
		return
	}
	defer server.Close()
	defer func() { w.mu.Lock(); delete(w.open, client); w.mu.Unlock() }()
	var muted atomic.Pointer[loss]
	go func() {
		defer client.Close()
		for reply := make([]byte, 32<<10); ; {
			n, err := server.Read(reply)
			if l := muted.Load(); l != nil && n > 0 {
				l.lost.Add(1)
				return
			}
			if _, failed := client.Write(reply[:n]); err != nil || failed != nil {
				return
			}
		}
	}()
	for requests := bufio.NewReader(client); ; {
		header, err := requests.Peek(4)
		if err != nil {
			return
		}
		request := make([]byte, 4+w.size(header))
		if _, err := io.ReadFull(requests, request); err != nil {
			return
		}
		w.watch(request)
		if l := w.inspect(client, request); l != nil && l.afterEffect {
			muted.Store(l)
		} else if l != nil {
			l.lost.Add(1)
			return
		}
		if _, err := server.Write(w.shiftClock(request)); err != nil {
			return
		}
	}
}

// shiftClock changes the one expression by which Sluice reads the database's clock.
func (w *wire) shiftClock(request []byte) []byte {
	const now = "UNIX_TIMESTAMP(NOW(3))"
	shift := w.clockShift.Load()
	if shift == 0 {
		return request
	}
	shifted := bytes.ReplaceAll(request, []byte(now), fmt.Appendf(nil, "(%s + %d)", now, shift))
	sequence := uint32(request[3]) << 24
	binary.LittleEndian.PutUint32(shifted, sequence|uint32(len(shifted)-4))
	return shifted
}

// inspect follows transactions, and returns the loss that is to befall a request, if any.
func (w *wire) inspect(client net.Conn, request []byte) *loss {
	w.mu.Lock()
	defer w.mu.Unlock()
	switch {
	case statement("START TRANSACTION")(request):
		w.open[client] = &transaction{began: time.Now()}
	case statement("COMMIT", "ROLLBACK")(request):
		delete(w.open, client)
	case statement("INSERT INTO versions")(request):
		rows := 1 + bytes.Count(request, []byte("),("))
		if tx := w.open[client]; tx != nil {
			tx.rows += rows
			rows = tx.rows
		}
		w.largestWrite = max(w.largestWrite, rows)
	}
	if w.loss != nil && w.loss.fits(request) && rand.IntN(3) == 0 {
		return w.loss
	}
	return nil
}

func (w *wire) setLoss(l *loss) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.loss = l
}

// transactions returns the age of the oldest open transaction, and largestWrite.
func (w *wire) transactions() (oldest time.Duration, largestWrite int) {
	w.mu.Lock()
	defer w.mu.Unlock()
	for _, tx := range w.open {
		oldest = max(oldest, time.Since(tx.began))
	}
	return oldest, w.largestWrite
}
