package xlsx

import (
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/sluice/sluice/test/wait"
)

func TestNoFormatCodeHidesTheNumberOrItsSign(t *testing.T) {
	wait.Slow(t)
	pieces := strings.Split(`0 # ? . , % E+ e- / \ " _ * [ ] $ - ; @ h m s d y AM/PM A/P General [$-804] [$€ [Red] [>1] [h] DBNum1 < = 年 1 ( :`, " ")
	random := rand.New(rand.NewPCG(3, 4))
	for range 100_000 {
		code := ""
		for range 1 + random.IntN(6) {
			code += pieces[random.IntN(len(pieces))]
		}
		for _, n := range []float64{0, -7, 12.5} {
			var shown string
			require.NotPanics(t, func() { shown = parseNumberFormat(code).showNumber(n) }, code)
			require.True(t, strings.ContainsAny(shown, "0123456789"), "%v as %s is %q", n, code, shown)
			require.True(t, n >= 0 || strings.Contains(shown, "-"), "%v as %s is %q", n, code, shown)
		}
	}
}
