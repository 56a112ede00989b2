//go:build !stack

package api

import (
	"testing"

	"github.com/sluice/sluice/internal/nodetest"
	"github.com/sluice/sluice/internal/settings"
)

const modelSteps = 300

func backend(*testing.T) nodetest.Option { return func(*settings.Settings) {} }
