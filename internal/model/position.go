package model

import (
	"strconv"
	"strings"
)

// Position is where a key stood in its file. It is empty for a key that has been in none.
//
// It starts with a rank, whose digits are those of a fraction in base 36, so that there is always room between two.
// After a hyphen may come the key's Joints. Positions are in order as text.
type Position string

// Joints says which of a key's dots and opening brackets were a part of a name in its file, and no step down: there
// is one bit for each, from the lowest. It tells {"a.b": 1} from {"a": {"b": 1}}.
type Joints uint64

// PositionOf joins a rank and joints.
func PositionOf(rank string, joints Joints) Position {
	if joints == 0 {
		return Position(rank)
	}
	return Position(rank + "-" + strconv.FormatUint(uint64(joints), 36))
}

// Rank returns the part that gives the order.
func (p Position) Rank() string {
	rank, _, _ := strings.Cut(string(p), "-")
	return rank
}

// Joints returns the part that gives the nesting.
func (p Position) Joints() Joints {
	_, digits, _ := strings.Cut(string(p), "-")
	joints, _ := strconv.ParseUint(digits, 36, 64) // there are none without digits
	return Joints(joints)
}

// IsSeparator reports whether a byte of a key is one that Joints has a bit for.
func IsSeparator(c byte) bool { return c == '.' || c == '[' }

// With returns the joints of a key whose last name starts at an offset. Only its first byte can be a step down.
func (j Joints) With(key string, nameStart int) Joints {
	bit := Joints(1)
	for at := range len(key) {
		if IsSeparator(key[at]) {
			if at > nameStart {
				j |= bit
			}
			bit <<= 1
		}
	}
	return j
}
