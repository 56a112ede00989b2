package plan

import (
	"slices"
	"unsafe"

	"github.com/sluice/sluice/internal/model"
)

// What the parts of a table take beside their text, with the slack of the slices that hold them.
const (
	rowCost     = int(unsafe.Sizeof(Row{})*5/4 + unsafe.Sizeof(PlacedRow{}) + unsafe.Sizeof(""))
	strayCost   = int(unsafe.Sizeof(Group{}) * 5 / 4)
	extraCost   = int(unsafe.Sizeof(Extra{}))
	writtenCost = int(unsafe.Sizeof(AsWritten{}))
	faultCost   = int(unsafe.Sizeof(model.Fault{}))
)

// maxSharedFaults bounds the lists of faults that are kept for later rows to share.
const maxSharedFaults = 1024

// sharer lets rows that fail alike share what says so, because a wrong column fails a
// million rows in the same words. An Extra is never changed once a row has been shared.
type sharer struct {
	last *Extra
	// faults are by their last message.
	faults map[string][]model.Fault
}

// share points a row at what earlier rows already hold, and returns how many bytes are its own.
func (s *sharer) share(r *Row) (own int) {
	extra := r.Extra
	if extra == nil {
		return 0
	}
	if s.last != nil && extra.equal(s.last) {
		r.Extra = s.last
		return 0
	}
	own = extraCost + len(extra.Position)
	if extra.AsWritten != nil {
		own += writtenCost + faultBytes(extra.AsWritten.Faults)
	}
	shared := *extra
	if len(extra.Faults) > 0 {
		message := extra.Faults[len(extra.Faults)-1].Message
		if earlier := s.faults[message]; sameFaults(earlier, extra.Faults) {
			shared.Faults = earlier
		} else {
			if s.faults == nil || len(s.faults) == maxSharedFaults {
				s.faults = map[string][]model.Fault{}
			}
			s.faults[message] = extra.Faults
			own += faultBytes(extra.Faults)
		}
	}
	r.Extra, s.last = &shared, &shared
	return own
}

func (e *Extra) equal(other *Extra) bool {
	if e.DependsOn != other.DependsOn || e.Position != other.Position || !sameFaults(e.Faults, other.Faults) {
		return false
	}
	a, b := e.AsWritten, other.AsWritten
	if a == nil || b == nil {
		return a == b
	}
	return a.Name == b.Name && a.Spelling == b.Spelling && sameFaults(a.Faults, b.Faults)
}

func sameFaults(a, b []model.Fault) bool {
	return slices.EqualFunc(a, b, func(a, b model.Fault) bool {
		return a.Field == b.Field && a.Code == b.Code && a.Message == b.Message && slices.Equal(a.Params, b.Params)
	})
}

func faultBytes(faults []model.Fault) (bytes int) {
	for i := range faults {
		bytes += faultCost + faults[i].TextBytes() + len(faults[i].Params)*int(unsafe.Sizeof(""))
	}
	return bytes
}

// account takes the memory for the faults that a row has gained since it had before as its Extra.
func (t *Table) account(s *sharer, r *Row, before *Extra) error {
	if r.Extra == before {
		return nil
	}
	return t.Memory.Take(s.share(r))
}
