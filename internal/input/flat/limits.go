package flat

import (
	"strings"

	"github.com/sluice/sluice/internal/model"
)

// MaxBytes bounds the text of one file, which is held whole.
const MaxBytes = 16 << 20

const (
	maxDepth = 100
	// maxMarks bounds the tree that is built of a YAML or JSON file before any of it can be checked.
	maxMarks = 1_000_000
	// Aliases and repeated parent keys may make a file grow by this much, beyond a multiple of its size.
	spareSteps = 100_000
	spareBytes = 4 << 20
	growth     = 8

	bytesPerMark  = 400
	bytesPerEntry = 200
)

// TooLarge refuses a file of more than MaxBytes.
func TooLarge() *model.Refusal {
	return model.RefuseInput("file_too_large.config", "a config file may have up to {limit} MiB; split it, or import it as CSV",
		"limit", MaxBytes>>20)
}

// Memory estimates the most that Parse holds for a text, in bytes.
func Memory(format Format, text string) int {
	count := min(marks(text), maxMarks)
	if format == Properties || format == Env {
		return 2*len(text) + count*bytesPerEntry
	}
	return spareBytes + growth*len(text) + count*bytesPerMark
}

// marks counts what can start a key or a value. Each makes two nodes at most.
func marks(text string) int {
	count := 1
	for _, mark := range []string{"\n", "\r", ",", "[", "{", ": ", ":\t", "- ", "? ", "\u0085", "\u2028", "\u2029"} {
		count += strings.Count(text, mark)
	}
	return count - strings.Count(text, "\r\n")
}

func checkMarks(text string) error {
	if marks(text) > maxMarks {
		return tooManyKeys(0)
	}
	return nil
}

func tooManyKeys(line int) error {
	return refuse(line, "too_many_rows.keys", "the file has too many keys for its format; split it, or import it as CSV")
}

func tooDeep(line int) error {
	return refuse(line, "too_deep", "keys are nested more than {limit} deep, or an alias refers to itself; flatten them", "limit", maxDepth)
}

// budget is how much more a file may grow to as it is flattened.
type budget struct{ steps, bytes, entries int }

func newBudget(text string) budget {
	return budget{steps: spareSteps + 4*marks(text), bytes: spareBytes + growth*len(text), entries: model.MaxRows}
}

// spend counts one step of work that makes some bytes of text.
func (b *budget) spend(line, bytes int) error {
	b.steps--
	b.bytes -= bytes
	if b.steps < 0 || b.bytes < 0 {
		return refuse(line, "expands_too_far",
			"aliases or nested keys make the file many times its size; write the keys out, or split the file")
	}
	return nil
}

func (b *budget) spendEntry(entry Entry) error {
	b.entries--
	if b.entries < 0 {
		return tooManyKeys(entry.Line)
	}
	return b.spend(entry.Line, len(entry.Key)+len(entry.Value)+len(entry.Comment))
}
