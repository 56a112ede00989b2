package stacktest

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"net"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"
)

// claims keeps sockets open until the process ends.
var claims sync.Map

// FreePort returns a loopback port that nothing listens on, and that no other test is given, in this process or another.
// It lies below the range from which the kernel numbers outgoing connections, so none of those can take it while its
// server restarts. It is even, because Vault also takes the next.
func FreePort(t testing.TB) int {
	t.Helper()
	port, err := FindPort()
	require.NoError(t, err)
	return port
}

// FindPort is FreePort for a caller that has no test.
func FindPort() (int, error) {
	for range 100 {
		port := 20000 + 2*rand.IntN(6000)
		// A UDP socket beside the port says that it is spoken for, also while its server is down.
		claim, err := net.ListenPacket("udp", fmt.Sprint("127.0.0.1:", port+1))
		if err != nil {
			continue
		}
		claims.Store(port, claim)
		if listener, err := net.Listen("tcp", fmt.Sprint("127.0.0.1:", port)); err == nil {
			return port, listener.Close()
		}
	}
	return 0, errors.New("found no free port on loopback")
}
