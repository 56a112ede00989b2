package exporter

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/sluice/sluice/internal/settings"
	"github.com/sluice/sluice/internal/store"
	"github.com/sluice/sluice/services/exporter/internal/report"
	"github.com/sluice/sluice/services/exporter/internal/source"
	"github.com/sluice/sluice/services/exporter/internal/table"
)

// Catalog is one version of the reports, with their sources. An export keeps the one that it began with.
type Catalog struct {
	*report.Registry
	sources source.Set
}

// LoadCatalog reads the reports in some files and tries their queries. A bad definition is an error
// that gives its file and line; a source that is out of reach is only a warning.
func (s *Service) LoadCatalog(ctx context.Context, paths []string) (*Catalog, error) {
	cfg := s.Export
	cfg.Reports = paths
	registry, err := loadReports(s.Store, cfg)
	if err != nil {
		return nil, err
	}
	registry.Sources[report.Home] = s.home
	sources, err := s.pools.Open(registry.Sources)
	if err != nil {
		return nil, err
	}
	bad, untried := tryReports(ctx, registry, sources)
	if bad != nil {
		return nil, bad
	}
	if untried != nil {
		s.Log.Warn("some reports could not be tried, and may fail when they are exported", "error", untried)
	}
	return &Catalog{registry, sources}, nil
}

// Use makes c the catalog of the exports that begin from now on.
func (s *Service) Use(c *Catalog) {
	s.pools.Measure(c.sources, s.Metrics)
	s.catalog.Store(c)
}

// Definitions returns the site's own reports, for the audit log. Their sources are left out, as a DSN holds a password.
func (c *Catalog) Definitions() any {
	return slices.DeleteFunc(slices.Clone(c.Reports), func(r *report.Report) bool { return r.Build != nil })
}

// ReportFiles lists the files that LoadCatalog would read.
func ReportFiles(paths []string) ([]string, error) { return report.ListFiles(paths) }

func loadReports(db *store.Store, cfg settings.Export) (*report.Registry, error) {
	registry, err := report.Load(builtIn(db, cfg.TimeZone), cfg.Reports, os.Getenv)
	if err != nil {
		return nil, fmt.Errorf("the report definitions are not valid:\n%w", err)
	}
	return registry, nil
}

// tryReports tries the SQL of the registered reports, for a few seconds at most.
func tryReports(ctx context.Context, registry *report.Registry, sources source.Set) (bad, untried error) {
	ctx, cancel := context.WithTimeout(ctx, 3*time.Second)
	defer cancel()
	bads, untrieds := make([]error, len(registry.Reports)), make([]error, len(registry.Reports))
	var tries sync.WaitGroup
	for i, r := range registry.Reports {
		if r.Build == nil {
			tries.Go(func() { bads[i], untrieds[i] = sources.Try(ctx, r) })
		}
	}
	tries.Wait()
	if bad = errors.Join(bads...); bad != nil {
		bad = fmt.Errorf("the report definitions are not valid:\n%w", bad)
	}
	return bad, errors.Join(untrieds...)
}

// ErrNoChineseFont means that PDF exports work, but not with Chinese text.
var ErrNoChineseFont = errors.New("no PDF font has Chinese characters")

// CheckFonts names the fonts that a PDF would use. Its error says how to get ones that do.
func CheckFonts(cfg settings.Export) (names string, err error) {
	fonts, err := table.LoadFonts(cfg.PDFFonts)
	if err != nil {
		return "", err
	}
	if !fonts.Has('华') {
		err = fmt.Errorf("%w; install one (on Debian, fonts-wqy-microhei), or name one in %s", ErrNoChineseFont, table.FontSetting)
	}
	return strings.Join(fonts.Names, ", "), err
}

// CheckReports loads the report definitions and tries each query on its source. It
// returns how many reports there are, the built-in ones included.
func CheckReports(ctx context.Context, cfg settings.Export) (int, error) {
	registry, err := loadReports(nil, cfg) // the built-in reports are not tried, so they need no store
	if err != nil {
		return 0, err
	}
	pools := source.NewPools(2, slog.New(slog.DiscardHandler))
	defer pools.Close()
	sources, err := pools.Open(registry.Sources)
	if err != nil {
		return 0, err
	}
	return len(registry.Reports), errors.Join(tryReports(ctx, registry, sources))
}
