// Package node wires one process: its store, bus and blob store, the services
// that it runs, and their HTTP server. It is the only package that knows whether
// Sluice is embedded or on MySQL and Kafka.
//
// An embedded node is alone with its data folder. A production node starts while
// MySQL or Kafka is down, and stops only for a fault that waiting cannot cure.
package node

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"path/filepath"
	"slices"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	_ "gocloud.dev/secrets/awskms" // registers awskms://

	"github.com/sluice/sluice/internal/blobs"
	"github.com/sluice/sluice/internal/bus"
	"github.com/sluice/sluice/internal/settings"
	"github.com/sluice/sluice/internal/store"
	"github.com/sluice/sluice/internal/store/db"
	"github.com/sluice/sluice/internal/view"
)

// Node holds what a process's services share.
type Node struct {
	Settings settings.Settings
	Version  string
	Log      *slog.Logger
	Metrics  *prometheus.Registry
	Store    *store.Store
	Blobs    *blobs.Store
	Bus      bus.Bus
	// Kafka is the Bus in production, and nil when embedded.
	Kafka *bus.Kafka
	// TokenFile is where an embedded node keeps the admin token that it made, and
	// NewToken is true if it made it just now.
	TokenFile string
	NewToken  bool

	closers []func() error
}

// Open checks the settings and opens everything, without reaching MySQL or Kafka.
// An embedded node waits for its turn at the data folder.
func Open(ctx context.Context, s settings.Settings, version string, log *slog.Logger) (*Node, error) {
	if err := s.Validate(); err != nil {
		return nil, err
	}
	n := &Node{Settings: s, Version: version, Log: log, Metrics: prometheus.NewRegistry()}
	n.Metrics.MustRegister(collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
	open := n.openProduction
	if s.Embedded() {
		open = n.openEmbedded
	}
	if err := open(ctx); err != nil {
		return nil, errors.Join(err, n.Close())
	}
	return n, nil
}

func (n *Node) openEmbedded(ctx context.Context) (err error) {
	if err := n.takeFolder(ctx); err != nil {
		return err
	}
	n.Bus = bus.Memory(n.Log)
	defer n.OnClose(n.Bus.Close)
	return n.openFolder(ctx, n.Settings.DataDir)
}

// openFolder opens the database and the blobs of a data folder, which must be an absolute path.
func (n *Node) openFolder(ctx context.Context, dir string) error {
	if err := n.readFolderKey(dir); err != nil {
		return err
	}
	if err := n.keepStore(db.OpenSQLite(filepath.Join(dir, databaseFile), n.Metrics)); err != nil {
		return err
	}
	if n.Settings.BlobURL != "" {
		return n.keepBlobs(blobs.Open(ctx, n.Settings.BlobURL))
	}
	return n.keepBlobs(blobs.OpenDir(filepath.Join(dir, "blobs")))
}

func (n *Node) openProduction(ctx context.Context) (err error) {
	s := &n.Settings
	dsn := s.MySQLDSN
	if s.MySQLCAFile != "" {
		dsn, err = db.Trusting(dsn, s.MySQLCAFile)
	}
	if err == nil {
		err = n.keepStore(db.OpenMySQL(dsn, s.MySQLConnections, n.Log, n.Metrics))
	}
	if errors.Is(err, db.ErrBadDSN) {
		return errors.New("SLUICE_MYSQL_DSN must look like user:password@tcp(host:3306)/database")
	} else if err != nil {
		return err
	}
	if n.Kafka, err = bus.NewKafka(s.Kafka, n.Log, n.Metrics); err != nil {
		return err
	}
	n.Bus = n.Kafka
	n.OnClose(n.Kafka.Close)
	if s.BlobURL != "" {
		return n.keepBlobs(blobs.Open(ctx, s.BlobURL))
	}
	n.Log.Warn("SLUICE_BLOB_URL is not set, so files go in the data folder; processes that do not share that folder cannot work together",
		"folder", s.DataDir)
	return n.keepBlobs(blobs.OpenDir(filepath.Join(s.DataDir, "blobs")))
}

func (n *Node) keepStore(d *db.DB, err error) error {
	if err == nil {
		n.Store = store.New(d, view.Reporter{}, n.Log, n.Metrics)
		n.OnClose(n.Store.Close)
	}
	return err
}

func (n *Node) keepBlobs(b *blobs.Store, err error) error {
	n.Blobs = b
	if err == nil {
		n.OnClose(b.Close)
	}
	return err
}

// Migrate brings the database's schema up to date. Its error says what to do.
func (n *Node) Migrate(ctx context.Context) error {
	err := n.Store.Migrate(ctx)
	if _, newer := errors.AsType[*store.SchemaError](err); newer {
		return fmt.Errorf("%w; run the newer Sluice that migrated it", err)
	}
	if errors.Is(err, store.ErrMigrationLocked) {
		return fmt.Errorf("%w; wait for it, or stop it and run `sluice migrate` again", err)
	}
	return err
}

// OnClose adds to what Close does, last first.
func (n *Node) OnClose(closers ...func() error) { n.closers = append(n.closers, closers...) }

// Close closes everything. Serve must have returned.
func (n *Node) Close() (err error) {
	for _, closer := range slices.Backward(n.closers) {
		err = errors.Join(err, closer())
	}
	n.closers = nil
	return err
}
