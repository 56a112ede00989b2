//go:build !stack

package reading

import (
	"testing"

	"github.com/sluice/sluice/internal/nodetest"
	"github.com/sluice/sluice/internal/settings"
)

func backend(*testing.T) nodetest.Option { return func(*settings.Settings) {} }
