package settings

import (
	"errors"
	"math"

	"github.com/dustin/go-humanize"
)

// Bytes is an amount of memory, written as 600MiB or 2GiB.
type Bytes int64

// UnmarshalText reads an amount.
func (b *Bytes) UnmarshalText(text []byte) error {
	n, err := humanize.ParseBytes(string(text))
	if err != nil || n > math.MaxInt64 {
		return errors.New("an amount of memory is written as 600MiB or 2GiB")
	}
	*b = Bytes(n)
	return nil
}

func (b Bytes) String() string { return humanize.IBytes(uint64(b)) }
