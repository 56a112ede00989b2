//go:build !stack

package reading

import (
	"testing"

	"github.com/sluice/sluice/internal/settings"
	"github.com/sluice/sluice/test/internal/nodetest"
)

func backend(*testing.T) nodetest.Option { return func(*settings.Settings) {} }
