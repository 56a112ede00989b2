//go:build stack

package api

import (
	"testing"

	"github.com/sluice/sluice/test/internal/nodetest"
)

const modelSteps = 100

func backend(t *testing.T) nodetest.Option { return nodetest.OnStack(t) }
