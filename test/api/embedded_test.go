//go:build !stack

package api

import (
	"testing"

	"github.com/sluice/sluice/internal/settings"
	"github.com/sluice/sluice/test/internal/nodetest"
)

const modelSteps = 160

func backend(*testing.T) nodetest.Option { return func(*settings.Settings) {} }
