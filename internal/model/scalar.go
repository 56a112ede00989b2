package model

import (
	"math"
	"math/big"
	"regexp"
	"strconv"
	"strings"
)

// Spring reads YAML 1.1, which has more ways to write a boolean or a number than YAML 1.2.
var (
	springTrue    = regexp.MustCompile(`^(true|True|TRUE|yes|Yes|YES|on|On|ON)$`)
	springFalse   = regexp.MustCompile(`^(false|False|FALSE|no|No|NO|off|Off|OFF)$`)
	springInteger = regexp.MustCompile(`^[-+]?(0|[1-9][\d_]*|0b_*[01][01_]*|0_*[0-7][0-7_]*|0x_*[[:xdigit:]][[:xdigit:]_]*)$`)
	springFloat   = regexp.MustCompile(`^[-+]?((\d[\d_]*\.[\d_]*|\.[\d_]+)([eE][-+]?\d+)?|\d[\d_]*[eE][-+]?\d+)$`)
	springBase60  = regexp.MustCompile(`^[-+]?([1-9][\d_]*(:[0-5]?\d)+|\d[\d_]*(:[0-5]?\d)+\.[\d_]*)$`)
	springEndless = regexp.MustCompile(`^[-+]?\.(inf|Inf|INF)$`)
	springNaN     = regexp.MustCompile(`^\.(nan|NaN|NAN)$`)
)

// longestNumber is the length beyond which Spring takes digits for text.
const longestNumber = 1024

// SpringReading returns what Spring makes of a plain scalar, if it takes it for a number or a boolean.
func SpringReading(text string) (reading string, typed bool) {
	if len(text) > longestNumber {
		return "", false
	}
	digits := strings.ReplaceAll(text, "_", "")
	switch {
	case springTrue.MatchString(text):
		return "true", true
	case springFalse.MatchString(text):
		return "false", true
	case springInteger.MatchString(text):
		number, ok := new(big.Int).SetString(digits, 0)
		return number.String(), ok
	case springFloat.MatchString(text):
		number, err := strconv.ParseFloat(digits, 64)
		return javaDouble(number), err == nil
	case springBase60.MatchString(text):
		return fromBase60(digits), true
	case springEndless.MatchString(text) && text[0] == '-':
		return "-Infinity", true
	case springEndless.MatchString(text):
		return "Infinity", true
	case springNaN.MatchString(text):
		return "NaN", true
	}
	return "", false
}

// fromBase60 makes 90 of 1:30.
func fromBase60(text string) string {
	var number float64
	for part := range strings.SplitSeq(strings.TrimLeft(text, "+-"), ":") {
		digit, _ := strconv.ParseFloat(part, 64) // the pattern has checked it
		number = number*60 + digit
	}
	if text[0] == '-' {
		number = -number
	}
	if strings.Contains(text, ".") {
		return javaDouble(number)
	}
	return strconv.FormatFloat(number, 'f', 0, 64)
}

// javaDouble spells a number as Java's Double.toString does.
func javaDouble(number float64) string {
	withPoint := func(digits string) string {
		if strings.Contains(digits, ".") {
			return digits
		}
		return digits + ".0"
	}
	if size := math.Abs(number); size == 0 || (size >= 1e-3 && size < 1e7) {
		return withPoint(strconv.FormatFloat(number, 'f', -1, 64))
	}
	mantissa, exponent, _ := strings.Cut(strconv.FormatFloat(number, 'e', -1, 64), "e")
	power, _ := strconv.Atoi(exponent)
	return withPoint(mantissa) + "E" + strconv.Itoa(power)
}
