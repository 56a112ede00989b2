package xlsx

// cellPosition reads a reference such as B7. A part that is unreadable is below 1.
func cellPosition(ref []byte) (column, row int) {
	i := 0
	for ; i < min(len(ref), 3) && ref[i]|0x20 >= 'a' && ref[i]|0x20 <= 'z'; i++ {
		column = column*26 + int(ref[i]|0x20-'a') + 1
	}
	return column, wholeNumber(ref[i:])
}

// wholeNumber returns -1 for anything else.
func wholeNumber(digits []byte) int {
	if len(digits) == 0 || len(digits) > 9 {
		return -1
	}
	n := 0
	for _, d := range digits {
		if d < '0' || d > '9' {
			return -1
		}
		n = n*10 + int(d-'0')
	}
	return n
}
