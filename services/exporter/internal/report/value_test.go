package report

import (
	"flag"
	"math"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"
)

// The property tests try the same cases each time, unless -rapid.seed says otherwise.
func init() { _ = flag.Set("rapid.seed", "1") }

func define(t require.TestingT, zone string, f Field) *Field {
	var faults []error
	at := place{faults: &faults}
	f.Name = "f"
	(&Report{zone: loadZone(at, zone, "zone")}).defineField(&f, at)
	require.Empty(t, faults)
	return &f
}

func TestValuesTakeTheirTypesForm(t *testing.T) {
	const unfit = "(unfit)"
	money, moment := Field{Type: "decimal", Scale: new(2)}, Field{Type: "datetime"}
	for _, c := range []struct {
		field Field
		value any
		want  string
	}{
		{Field{}, nil, ""},
		{Field{}, int64(7), "7"},
		{Field{}, []byte{0xc4, 0xe3}, unfit},
		{Field{Type: "integer"}, []byte("18446744073709551615"), "18446744073709551615"},
		{Field{Type: "integer"}, []byte("12.000"), "12"},
		{Field{Type: "integer"}, 12.5, unfit},
		{Field{Type: "integer"}, "-1+cmd", unfit},
		{Field{Type: "integer"}, "-", unfit},
		{Field{Type: "decimal"}, []byte("-12345678901234567890.10"), "-12345678901234567890.10"},
		{money, int64(3), "3.00"},
		{money, []byte("1.5000"), "1.50"},
		{money, []byte("1.505"), "1.505"},
		{money, 0.30000000000000004, "0.30"},
		{Field{Type: "float"}, float32(0.1), "0.1"},
		{Field{Type: "float"}, 1e21, "1e+21"},
		{Field{Type: "float"}, math.Inf(1), unfit},
		{Field{Type: "float"}, "x", unfit},
		{Field{Type: "boolean"}, []byte{1}, "true"},
		{Field{Type: "boolean"}, int64(2), unfit},
		{Field{Type: "date"}, time.Date(2025, 1, 31, 0, 0, 0, 0, time.UTC), "2025-01-31"},
		{Field{Type: "date"}, "2025-02-29", unfit},
		{Field{Type: "date"}, "0000-00-00", ""},
		{moment, "2024-12-31 16:00:00.120000", "2025-01-01 00:00:00.12"},
		{moment, "2024-12-31T11:00:00-05:00", "2025-01-01 00:00:00"},
		{moment, "2024-12-31 24:00:00", unfit},
		{moment, "2024-12-31 16:00:00 sharp", unfit},
		{moment, int64(1735660800), unfit},
		{Field{Type: "datetime", Stored: "Asia/Tokyo"}, "2025-01-01 01:00:00", "2025-01-01 00:00:00"},
		{Field{Type: "datetime", Stored: "unixMillis"}, int64(1735660800001), "2025-01-01 00:00:00.001"},
		{Field{Type: "datetime", Stored: "unixSeconds"}, int64(1735660800001), unfit},
		{moment, "9999-12-31 23:59:59", "9999-12-31 23:59:59"},
	} {
		got, ok := define(t, "Asia/Shanghai", c.field).Append(nil, c.value)
		if !ok {
			got = []byte(unfit)
		}
		assert.Equal(t, c.want, string(got), "%v as %s", c.value, c.field.Type)
	}
}

// A row is in a day's range exactly when its cell shows that day, clock changes included.
func TestARangeAgreesWithTheCells(t *testing.T) {
	for _, zone := range []string{"UTC", "Asia/Shanghai", "America/Sao_Paulo", "America/Havana", "Europe/Berlin"} {
		f := define(t, zone, Field{Type: "datetime", Stored: "unixSeconds"})
		for day := time.Date(2017, 1, 1, 0, 0, 0, 0, time.UTC); day.Year() == 2017; day = day.AddDate(0, 0, 1) {
			start := f.startOf(day).(int64)
			first, _ := f.Append(nil, start)
			before, _ := f.Append(nil, start-1)
			require.Equal(t, day.Format(time.DateOnly), string(first[:10]), zone)
			require.Less(t, string(before), day.Format(time.DateOnly), zone)
		}
	}
}

func TestMasks(t *testing.T) {
	for _, c := range [][3]string{
		{"phone", "10012345678", "100****5678"}, {"phone", "5550123", "*****23"}, {"phone", "12", "*2"}, {"phone", "", ""},
		{"idNumber", "00000019900101123X", "000***********123X"}, {"idNumber", "E1234567", "E******7"},
		{"email", "ann@example.com", "a***@example.com"}, {"email", "a@example.com", "***@example.com"}, {"email", "ann", "a**"},
		{"email", "a@b.cn 10012345678", "a*****************"},
		{"keepEnds", "李建国", "李*国"}, {"keepEnds", "李伟", "李*"}, {"keepEnds", "李", "*"},
		{"full", "x", "******"}, {"full", "", "******"},
	} {
		assert.Equal(t, c[2], string(masks[c[0]](&Field{}, nil, []byte(c[1]))), c[0])
	}
}

func TestNoMaskShowsAWholeValue(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		value := rapid.StringMatching(`[a1华@. ]{1,25}`).Draw(t, "value")
		f := &Field{KeepStart: new(rapid.IntRange(0, 30).Draw(t, "start")), KeepEnd: new(rapid.IntRange(0, 30).Draw(t, "end"))}
		for name, mask := range masks {
			require.NotContains(t, string(mask(f, nil, []byte(value))), value, name)
		}
	})
}
