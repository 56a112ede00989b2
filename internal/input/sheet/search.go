package sheet

import "github.com/sluice/sluice/internal/model"

// HeaderSearch is shown the first rows that have text, and keeps the first
// complete header or else the nearest to one.
type HeaderSearch struct {
	Options Options
	Best    Header
	Found   bool
	// Seen counts the rows that it was shown.
	Seen int
	// full are the rows before the header that have enough cells to be data.
	full model.Sample
}

// Look considers a row, and reports whether the search is over.
func (s *HeaderSearch) Look(row int, cells []string) (done bool) {
	s.Seen++
	h := parseHeader(row, cells)
	s.Found = len(h.missing(s.Options)) == 0
	if s.Found || h.Required() > s.Best.Required() {
		s.Best = h
	}
	needed := len(new(Header).missing(s.Options))
	if !s.Found && h.width-len(h.unnamed) >= needed {
		s.full.Add("%d", row)
	}
	return s.Found || s.Seen > HeaderSearchRows
}

// NoHeader refuses a file in which no search found anything like a header.
func NoHeader() *model.Refusal {
	return model.RefuseInput("no_header", "no header was found in the first {rows} rows; add a row that names the columns "+
		"app, env, key and value (in a text file, separated by commas, semicolons or tabs), "+
		"or give --format if it is a config file", "rows", HeaderSearchRows)
}
