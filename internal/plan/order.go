package plan

import (
	"cmp"
	"math/big"
	"slices"
	"sort"
	"strings"

	"github.com/sluice/sluice/internal/model"
)

// ordering gives a group's ranked rows positions, in such a way that as few stored ones as possible change.
type ordering struct {
	group *Group
	// stored has what the rows' keys have now, by key.
	stored map[string]model.Position
	// last is the highest rank of the keys that have no row.
	last string
}

func newOrdering(g *Group) *ordering { return &ordering{group: g, stored: map[string]model.Position{}} }

func (o *ordering) note(item *model.Item) {
	if len(o.group.RowsOf(item.Key)) > 0 {
		o.stored[item.Key] = item.Position
	} else {
		o.last = max(o.last, item.Position.Rank())
	}
}

// assign sets the positions, and returns about how many bytes they take.
func (o *ordering) assign() (bytes int) {
	var rows []*Row
	for i := range o.group.Rows {
		if row := &o.group.Rows[i]; row.Marks.Has(ranked) {
			rows = append(rows, row)
		}
	}
	slices.SortFunc(rows, func(a, b *Row) int {
		return cmp.Or(strings.Compare(a.position().Rank(), b.position().Rank()), cmp.Compare(a.Order, b.Order))
	})
	ranks := make([]string, o.placed(rows))
	for i := range ranks {
		ranks[i] = o.stored[rows[i].Key].Rank()
	}
	rerank(ranks, o.last)
	for i, row := range rows {
		joints := o.stored[row.Key].Joints()
		if row.Marks.Has(PositionGiven) {
			joints = row.position().Joints()
		}
		var position model.Position
		if i < len(ranks) {
			position = model.PositionOf(ranks[i], joints)
		}
		row.setPosition(position)
		row.Marks |= PositionGiven
		bytes += extraCost + len(position)
	}
	return bytes
}

// placed returns how many of some rows need a position. Stored keys that have none come last and by name, so
// those that end the rows in that order can stay as they are.
func (o *ordering) placed(rows []*Row) int {
	count := len(rows)
	for ; count > 0; count-- {
		row := rows[count-1]
		position, isStored := o.stored[row.Key]
		if !isStored || position != "" || row.position().Joints() != 0 || (count < len(rows) && row.Key > rows[count].Key) {
			break
		}
	}
	return count
}

// maxRank bounds a rank's digits. Only over a thousand insertions at one spot reach it, and then all are ranked afresh.
const maxRank = 200

// rerank makes ranks rise. It keeps the most that already do, and fills in the rest. New ones at the end come after last.
func rerank(ranks []string, last string) {
	from, low := 0, ""
	for _, kept := range append(longestRise(ranks), len(ranks)) {
		if kept == len(ranks) {
			fill(ranks[from:], max(low, last), "")
		} else {
			fill(ranks[from:kept], low, ranks[kept])
			from, low = kept+1, ranks[kept]
		}
	}
	if slices.ContainsFunc(ranks, func(rank string) bool { return len(rank) > maxRank }) {
		fill(ranks, "", "")
	}
}

// longestRise returns the indexes of the longest run of ranks, not all adjacent, in which each is above the one before.
func longestRise(ranks []string) (indexes []int) {
	var ends []int // ends[n] is where the lowest rise of n+1 ranks ends
	before := make([]int, len(ranks))
	for i, rank := range ranks {
		if rank == "" {
			continue
		}
		length := sort.Search(len(ends), func(n int) bool { return ranks[ends[n]] >= rank })
		if length > 0 {
			before[i] = ends[length-1]
		}
		if length == len(ends) {
			ends = append(ends, i)
		}
		ends[length] = i
	}
	indexes = slices.Clone(ends)
	for n := len(indexes) - 1; n > 0; n-- {
		indexes[n-1] = before[indexes[n]]
	}
	return indexes
}

// Ranks at the end are this wide and this far apart, which leaves room for many more after them and between them.
const (
	endWidth = 6
	endStep  = 36
)

// fill spreads ranks between two others. An empty one is no bound. No rank ends in 0, so they are equal only if their texts are.
func fill(ranks []string, low, high string) {
	if len(ranks) == 0 {
		return
	}
	for width := max(len(low), len(high), endWidth); ; width++ {
		from, to := fraction(low, width), fraction(cmp.Or(high, strings.Repeat("z", width)), width)
		step := to.Sub(to, from).Div(to, big.NewInt(int64(len(ranks)+1)))
		if step.Sign() <= 0 {
			continue
		}
		if usual := big.NewInt(endStep); high == "" && step.Cmp(usual) > 0 {
			step = usual
		}
		for i := range ranks {
			digits := from.Add(from, step).Text(36)
			ranks[i] = strings.TrimRight(strings.Repeat("0", width-len(digits))+digits, "0")
		}
		return
	}
}

func fraction(rank string, width int) *big.Int {
	number, _ := new(big.Int).SetString(rank+strings.Repeat("0", width-len(rank)), 36) // ranks have only such digits
	return number
}
