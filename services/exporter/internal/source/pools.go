package source

import (
	"cmp"
	"database/sql"
	"errors"
	"fmt"
	"log/slog"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"

	"github.com/sluice/sluice/services/exporter/internal/report"
)

// Pools has the read-only connection pools of every source that it has been given. Sets share the pools of a source
// that has not changed, so its bound on connections holds across a reload. A source that is no longer named keeps
// its pools for the exports that still read it, and their connections close once idle. It is for one goroutine.
type Pools struct {
	connections int
	log         *slog.Logger
	open        map[identity]*database
	measuring   []prometheus.Collector
}

type identity struct {
	name, mysqlDSN, sqlite string
	connections            int
}

// NewPools takes the size of a pool whose source does not state one.
func NewPools(connections int, log *slog.Logger) *Pools {
	return &Pools{connections: connections, log: log, open: map[identity]*database{}}
}

// Open returns the pools of some sources. It does not connect yet.
func (p *Pools) Open(sources map[string]*report.Source) (Set, error) {
	set := Set{}
	for name, spec := range sources {
		id := identity{name, spec.MySQLDSN, spec.SQLite, spec.Connections}
		if p.open[id] == nil {
			d, err := p.openDatabase(name, spec)
			if err != nil {
				return nil, fmt.Errorf("%s: %w", spec.Location, err)
			}
			p.open[id] = d
		}
		set[name] = p.open[id]
	}
	return set, nil
}

func (p *Pools) openDatabase(name string, spec *report.Source) (*database, error) {
	d := &database{name: name, sqlite: spec.MySQLDSN == ""}
	for _, pool := range []**sql.DB{&d.cursors, &d.lookups, &d.counts} {
		db, err := openPool(spec, p.log)
		if err != nil {
			return nil, errors.Join(err, d.close())
		}
		db.SetMaxOpenConns(cmp.Or(spec.Connections, p.connections))
		db.SetMaxIdleConns(2)
		db.SetConnMaxIdleTime(10 * time.Second)
		*pool = db
	}
	return d, nil
}

// Measure has the metrics describe a set's pools, in place of those that they described before.
func (p *Pools) Measure(set Set, reg prometheus.Registerer) {
	reg = prometheus.WrapRegistererWithPrefix("sluice_", reg)
	for _, collector := range p.measuring {
		reg.Unregister(collector)
	}
	p.measuring = nil
	for name, d := range set {
		for use, db := range d.pools() {
			p.measuring = append(p.measuring, collectors.NewDBStatsCollector(db, "report_"+name+"_"+use))
		}
	}
	reg.MustRegister(p.measuring...)
}

// Close closes every pool.
func (p *Pools) Close() (err error) {
	for _, d := range p.open {
		err = errors.Join(err, d.close())
	}
	return err
}

func (d *database) pools() map[string]*sql.DB {
	return map[string]*sql.DB{"cursors": d.cursors, "lookups": d.lookups, "counts": d.counts}
}

func (d *database) close() (err error) {
	for _, db := range d.pools() {
		if db != nil {
			err = errors.Join(err, db.Close())
		}
	}
	return err
}
