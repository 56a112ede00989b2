package exporter

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"strings"

	"github.com/sluice/sluice/internal/settings"
	"github.com/sluice/sluice/services/exporter/internal/source"
	"github.com/sluice/sluice/services/exporter/internal/table"
)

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
