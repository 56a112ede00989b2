package node

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"os"
	"slices"
	"sync/atomic"
	"time"

	"github.com/prometheus/client_golang/prometheus/promhttp"

	"github.com/sluice/sluice/internal/httpapi"
	"github.com/sluice/sluice/internal/httpapi/park"
)

// Server is a node's services behind their HTTP listener.
type Server struct {
	// URL reaches the server from this machine.
	URL string

	*wiring
	http     *http.Server
	lot      *park.Lot
	prepared atomic.Bool
	stopping context.Context
	stop     context.CancelFunc
	failed   chan error
	// outlastsDatabase is true of a process that was started as a reader.
	outlastsDatabase bool

	// stopWorkers is nil until Work.
	stopWorkers context.CancelFunc
	workersDone chan struct{}
}

// Listen builds the named services and starts answering. The API says 503 until
// Prepare has returned. The caller must call Shutdown.
func (n *Node) Listen(services []string) (*Server, error) {
	s := &Server{failed: make(chan error, 1), outlastsDatabase: slices.Contains(services, Reader)}
	s.stopping, s.stop = context.WithCancel(context.Background())
	if dir := n.Settings.SpoolDir; dir != "" {
		if err := os.MkdirAll(dir, 0o700); err != nil {
			return nil, fmt.Errorf("make the spool folder: %w; set SLUICE_SPOOL_DIR to one that Sluice may write to", err)
		}
	}
	var err error
	if s.wiring, err = n.wire(s.stopping, services); err != nil {
		return nil, err
	}
	s.mux.HandleFunc("GET /healthz", func(w http.ResponseWriter, _ *http.Request) { fmt.Fprintln(w, "ok") })
	s.mux.HandleFunc("GET /readyz", s.ready)
	s.mux.Handle("GET /metrics", promhttp.HandlerFor(n.Metrics, promhttp.HandlerOpts{ErrorHandling: promhttp.ContinueOnError}))
	s.http = &http.Server{
		Handler:  httpapi.ExactPaths(httpapi.Once(s.prepared.Load, s.mux)),
		ErrorLog: slog.NewLogLogger(n.Log.Handler(), slog.LevelWarn),
		// The long ones let 256 MiB through a slow link.
		ReadHeaderTimeout: 10 * time.Second, ReadTimeout: 15 * time.Minute, WriteTimeout: 30 * time.Minute,
		IdleTimeout: 2 * time.Minute, MaxHeaderBytes: 64 << 10,
	}
	listener, err := s.listen()
	if err != nil {
		return nil, err
	}
	s.lot = park.Open(s.http)
	for _, from := range []net.Listener{listener, s.lot} {
		go func() {
			if err := s.http.Serve(from); !errors.Is(err, http.ErrServerClosed) {
				s.fail(err)
			}
		}()
	}
	return s, nil
}

// tlsConfig returns nil if the settings name no certificate.
func (n *Node) tlsConfig() (*tls.Config, error) {
	if n.Settings.TLSCertFile == "" {
		return nil, nil
	}
	pair, err := tls.LoadX509KeyPair(n.Settings.TLSCertFile, n.Settings.TLSKeyFile)
	if err != nil {
		return nil, fmt.Errorf("tlsCertFile and tlsKeyFile must name a PEM certificate and its key: %w", err)
	}
	return &tls.Config{Certificates: []tls.Certificate{pair}, MinVersion: tls.VersionTLS12}, nil
}

func (s *Server) listen() (net.Listener, error) {
	secure, err := s.tlsConfig()
	if err != nil {
		return nil, err
	}
	listener, err := net.Listen("tcp", s.Settings.Listen)
	if err != nil {
		return nil, fmt.Errorf("%w; set SLUICE_LISTEN to a free host:port", err)
	}
	address := *listener.Addr().(*net.TCPAddr)
	if address.IP.IsUnspecified() {
		address.IP = net.IPv4(127, 0, 0, 1)
	}
	s.URL = "http://" + address.String()
	if secure != nil {
		s.URL, listener = "https://"+address.String(), tls.NewListener(listener, secure)
	}
	return listener, nil
}

// ready depends on the database alone: with Kafka down, people must still be able to read, edit and cancel.
// A reader needs the database only to start, because an outage is when its snapshots are wanted most.
func (s *Server) ready(w http.ResponseWriter, r *http.Request) {
	ctx, cancel := context.WithTimeout(r.Context(), 2*time.Second)
	defer cancel()
	switch {
	case s.stopping.Err() != nil:
		http.Error(w, "shutting down", http.StatusServiceUnavailable)
	case (!s.prepared.Load() || !s.outlastsDatabase) && s.Store.DB.Ping(ctx) != nil:
		http.Error(w, "the database is not ready; the log has the cause", http.StatusServiceUnavailable)
	case !s.prepared.Load():
		http.Error(w, "starting: the database answers, and a migration or the key service has not finished", http.StatusServiceUnavailable)
	default:
		fmt.Fprintln(w, "ok")
	}
}

func (s *Server) fail(err error) {
	select {
	case s.failed <- err:
	default:
	}
}
