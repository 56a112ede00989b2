package report

import (
	"bytes"
	"math"
	"strconv"
	"time"
	"unicode/utf8"

	"github.com/sluice/sluice/services/exporter/internal/table"
)

// Append adds a value from a database driver to buf, in the form of the field's
// type. It returns false if the value is not of that type. NULL adds nothing.
func (f *Field) Append(buf []byte, value any) ([]byte, bool) {
	switch v := value.(type) {
	case nil:
		return buf, true
	case []byte:
		return f.appendText(buf, v)
	case string:
		return f.appendText(buf, []byte(v))
	case int64:
		if f.kind == table.Integer || f.kind == table.Text {
			return strconv.AppendInt(buf, v, 10), true
		}
		if f.unit != 0 {
			perSecond := int64(time.Second / f.unit)
			return f.appendInstant(buf, time.Unix(v/perSecond, v%perSecond*int64(f.unit)))
		}
		var digits [20]byte
		return f.appendText(buf, strconv.AppendInt(digits[:0], v, 10))
	case float32:
		return f.appendFloat(buf, float64(v), 32)
	case float64:
		return f.appendFloat(buf, v, 64)
	case time.Time: // SQLite's driver parses what it takes for a time
		layout := "2006-01-02 15:04:05.999999999"
		if v.Location() != time.UTC {
			layout += "Z07:00"
		}
		return f.appendText(buf, v.AppendFormat(nil, layout))
	}
	return buf, false
}

func (f *Field) appendText(buf, text []byte) ([]byte, bool) {
	if len(text) == 0 {
		return buf, true
	}
	switch f.kind {
	case table.Integer, table.Decimal:
		return f.appendExact(buf, text)
	case table.Float:
		n, err := strconv.ParseFloat(string(text), 64)
		buf, ok := f.appendFloat(buf, n, 64)
		return buf, ok && err == nil
	case table.Boolean:
		switch string(text) {
		case "1", "\x01", "true", "TRUE": // a BIT(1) comes as one byte
			return append(buf, "true"...), true
		case "0", "\x00", "false", "FALSE":
			return append(buf, "false"...), true
		}
		return buf, false
	case table.Date, table.DateTime:
		return f.appendTime(buf, text)
	}
	return append(buf, text...), utf8.Valid(text)
}

// appendExact copies a number digit for digit. It pads to the scale, and drops only zeros.
func (f *Field) appendExact(buf, text []byte) ([]byte, bool) {
	whole, fraction, _ := bytes.Cut(text, []byte("."))
	if digits := bytes.TrimPrefix(whole, []byte("-")); len(digits) == 0 || !allDigits(digits) || !allDigits(fraction) {
		return buf, false
	}
	scale := len(fraction)
	if f.kind == table.Integer {
		scale = 0
	} else if f.Scale != nil {
		scale = *f.Scale
	}
	for len(fraction) > scale && fraction[len(fraction)-1] == '0' {
		fraction = fraction[:len(fraction)-1]
	}
	buf = append(buf, whole...)
	if scale > 0 || len(fraction) > 0 {
		buf = append(append(buf, '.'), fraction...)
	}
	for range scale - len(fraction) {
		buf = append(buf, '0')
	}
	return buf, f.kind == table.Decimal || len(fraction) == 0
}

func allDigits(text []byte) bool {
	for _, c := range text {
		if c < '0' || c > '9' {
			return false
		}
	}
	return true
}

func (f *Field) appendFloat(buf []byte, n float64, bits int) ([]byte, bool) {
	size := math.Abs(n)
	switch {
	case math.IsNaN(n) || math.IsInf(n, 0):
		return buf, false
	case f.Scale != nil: // a binary fraction has no exact digits to keep
		return strconv.AppendFloat(buf, n, 'f', *f.Scale, bits), true
	case f.kind == table.Float && size != 0 && (size < 1e-6 || size >= 1e21):
		return strconv.AppendFloat(buf, n, 'e', -1, bits), true
	case f.kind == table.Float:
		return strconv.AppendFloat(buf, n, 'f', -1, bits), true
	}
	return f.appendText(buf, strconv.AppendFloat(nil, n, 'f', -1, bits))
}

func (f *Field) appendTime(buf, text []byte) ([]byte, bool) {
	t, offset, ok := table.ParseTime(text)
	switch {
	case !ok || f.unit != 0:
		return buf, bytes.HasPrefix(text, []byte("0000-00-00")) // MySQL's other NULL
	case f.kind == table.DateTime && string(text[:10]) == "9999-12-31":
		// This stands for "never". Moved to another zone, it could leave the calendar.
		return t.AppendFormat(buf, time.DateTime), true
	case len(offset) > 0:
		zone, err := time.Parse("Z07:00", string(offset))
		if err != nil {
			return buf, false
		}
		_, east := zone.Zone()
		t = t.Add(-time.Duration(east) * time.Second)
	case f.stored != time.UTC:
		year, month, day := t.Date()
		hour, minute, second := t.Clock()
		t = time.Date(year, month, day, hour, minute, second, t.Nanosecond(), f.stored)
	}
	if f.kind == table.Date {
		return append(buf, text[:10]...), true
	}
	return f.appendInstant(buf, t)
}

// appendInstant writes a moment as the clocks of the report's time zone showed it.
func (f *Field) appendInstant(buf []byte, t time.Time) ([]byte, bool) {
	start := len(buf)
	// RFC 3339 has a fast path that other layouts lack.
	buf = t.In(f.zone).AppendFormat(buf, time.RFC3339Nano)
	if buf[start+4] != '-' || buf[start] == '-' {
		return buf, false // the year has more than four digits
	}
	buf[start+10] = ' '
	if buf[len(buf)-1] == 'Z' {
		return buf[:len(buf)-1], true
	}
	return buf[:len(buf)-len("+08:00")], true
}

// canonical returns a value from a request, a grant or a definition in the form of the field's type.
func (f *Field) canonical(text string) (string, bool) {
	switch f.kind {
	case table.Integer:
		if n, err := strconv.ParseInt(text, 10, 64); err == nil {
			return strconv.FormatInt(n, 10), true
		}
		n, err := strconv.ParseUint(text, 10, 64)
		return strconv.FormatUint(n, 10), err == nil
	case table.Boolean:
		b, err := strconv.ParseBool(text)
		return strconv.FormatBool(b), err == nil
	case table.Date:
		_, err := time.Parse(time.DateOnly, text)
		return text, err == nil
	}
	return text, utf8.ValidString(text)
}

// bind returns a canonical value as a query's argument. MySQL would compare a long
// integer that came as text by rounding both sides.
func (f *Field) bind(sqlite bool, canonical string) any {
	switch f.kind {
	case table.Integer:
		if n, err := strconv.ParseInt(canonical, 10, 64); err == nil {
			return n
		}
		if n, err := strconv.ParseUint(canonical, 10, 64); err == nil && !sqlite { // SQLite has no such integer
			return n
		}
	case table.Boolean:
		return canonical == "true"
	}
	return canonical
}
