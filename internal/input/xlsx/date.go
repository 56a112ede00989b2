package xlsx

import (
	"fmt"
	"math"
	"strconv"
	"strings"
	"time"

	"github.com/xuri/nfp"

	"github.com/sluice/sluice/internal/model"
)

const day = 24 * time.Hour

// dateParts is what a format shows of a date or time.
type dateParts struct {
	calendar         bool // any of it, if only the weekday
	year, month, day bool
	// largest and smallest are the units of the clock that are shown, or 0.
	largest, smallest time.Duration
	elapsed           bool // the largest unit does not wrap, as in [h]:mm
}

func (p dateParts) isDate() bool { return p.calendar || p.smallest > 0 }

func parseDateParts(tokens []nfp.Token) (p dateParts) {
	var codes []string
	for _, token := range tokens {
		code := strings.ToLower(token.TValue)
		switch {
		case code == "":
		case token.TType == nfp.TokenTypeElapsedDateTimes:
			p.elapsed = true
			codes = append(codes, "["+code)
		case token.TType == nfp.TokenTypeDateTimes && !strings.Contains(code, "/"): // "/" is in AM/PM
			codes = append(codes, code)
		case token.TType == nfp.TokenTypeZeroPlaceHolder && len(codes) > 0:
			codes = append(codes, code)
		}
	}
	unit := func(i int) string {
		if i < 0 || i >= len(codes) {
			return ""
		}
		return strings.TrimPrefix(codes[i], "[")[:1]
	}
	for i, code := range codes {
		// m and mm are months, except after hours or before seconds.
		minutes := code[0] == '[' || len(code) <= 2 && (unit(i-1) == "h" || unit(i+1) == "s")
		switch u := unit(i); {
		case u == "h":
			p.addClock(time.Hour)
		case u == "m" && minutes:
			p.addClock(time.Minute)
		case u == "s":
			p.addClock(time.Second)
		case u == "0" && unit(i-1) == "s":
			p.addClock(time.Second / time.Duration(math.Pow10(min(len(code), 3))))
		case u != "0":
			p.calendar = true
			p.year = p.year || strings.Contains("yebr", u) // the last three count by eras
			p.month = p.month || u == "m"
			p.day = p.day || u == "d" && len(code) <= 2 // longer ones name the weekday
		}
	}
	return p
}

func (p *dateParts) addClock(unit time.Duration) {
	p.largest = max(p.largest, unit)
	if p.smallest == 0 || unit < p.smallest {
		p.smallest = unit
	}
}

// showsClock reports whether the format leaves out no part of a time that is not zero.
func (p dateParts) showsClock(clock time.Duration) bool {
	if p.smallest == 0 {
		return clock == 0
	}
	wrapsAt := min(60*p.largest, day)
	return clock%p.smallest == 0 && (p.elapsed || clock < wrapsAt)
}

// showMoment gives a date in ISO 8601.
func (p dateParts) showMoment(t time.Time) (string, *model.Fault) {
	clock := t.Sub(t.Truncate(day))
	text := t.Format("2006-01-02T15:04:05.999")
	if clock == 0 && p.smallest == 0 {
		text = t.Format(time.DateOnly)
	}
	if !p.year || !p.month || !p.day || !p.showsClock(clock) {
		return text, partlyHiddenDate
	}
	return text, nil
}

// showDuration gives a time of day, or a length of time, as hours, minutes and seconds.
func (p dateParts) showDuration(d time.Duration) (string, *model.Fault) {
	text := fmt.Sprintf("%02d", int64(d/time.Hour)) + time.Time{}.Add(d).Format(":04:05.999")
	if p.calendar || !p.showsClock(d) {
		return text, partlyHiddenDate
	}
	return text, nil
}

// showSerial reads a date that is stored as a number of days.
func (p dateParts) showSerial(serial float64, date1904 bool) (string, *model.Fault) {
	const (
		msPerDay    = 86_400_000
		lastDay     = 2_958_465 // 9999-12-31
		longestDays = 100_000   // that a time.Duration holds
		leapDay1900 = 60        // which Excel counts, though there was none
	)
	stored := strconv.FormatFloat(serial, 'f', -1, 64)
	if serial < 0 || serial >= lastDay+1 {
		return stored, badDate
	}
	ms := int64(math.Round(serial * msPerDay))
	days := int(ms / msPerDay)
	if !p.calendar && (days < leapDay1900 || p.elapsed && days < longestDays) {
		return p.showDuration(time.Duration(ms) * time.Millisecond)
	}
	epoch := time.Date(1899, 12, 30, 0, 0, 0, 0, time.UTC)
	switch {
	case date1904:
		epoch = time.Date(1904, 1, 1, 0, 0, 0, 0, time.UTC)
	case days == 0, days == leapDay1900:
		return stored, badDate
	case days < leapDay1900:
		days++
	}
	return p.showMoment(epoch.AddDate(0, 0, days).Add(time.Duration(ms%msPerDay) * time.Millisecond))
}

// showISO reads a date, time or duration that is stored in ISO 8601, as Strict Open XML has them.
// Without a format for dates, all that the cell holds is given.
func (p dateParts) showISO(stored string) (string, *model.Fault) {
	t, dated, ok := parseISO(strings.TrimSuffix(stored, "Z"))
	if !ok {
		return stored, unreadable
	}
	t = t.Round(time.Millisecond)
	clock := t.Sub(t.Truncate(day))
	if !p.isDate() {
		p = dateParts{calendar: dated, year: dated, month: dated, day: dated, elapsed: !dated}
		if clock > 0 || !dated {
			p.largest, p.smallest = time.Hour, time.Millisecond
		}
	}
	// Writers put a time of day on the day that their count starts from.
	date := t.Format(time.DateOnly)
	onDayZero := date == "1899-12-30" || date == "1899-12-31" && !p.elapsed
	switch {
	case !dated:
		return p.showDuration(t.Sub(time.Time{}))
	case onDayZero && !p.calendar:
		return p.showDuration(clock)
	}
	return p.showMoment(t)
}

// parseISO gives a time that has no date as that long after the zero time.
func parseISO(text string) (t time.Time, dated, ok bool) {
	if length, isDuration := strings.CutPrefix(text, "PT"); isDuration {
		d, err := time.ParseDuration(strings.ToLower(length))
		return time.Time{}.Add(d), false, err == nil && d >= 0
	}
	for _, layout := range []string{"2006-01-02T15:04:05", "2006-01-02T15:04", time.DateOnly, time.DateTime} {
		if t, err := time.Parse(layout, text); err == nil {
			return t, true, true
		}
	}
	for _, layout := range []string{time.TimeOnly, "15:04"} {
		if t, err := time.Parse(layout, strings.TrimPrefix(text, "T")); err == nil {
			return t.AddDate(1, 0, 0), false, true // Parse gives year 0, and the zero time is in year 1
		}
	}
	return time.Time{}, false, false
}
