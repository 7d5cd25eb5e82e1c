package vary

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"
)

// zones are the offsets of the earliest time zone, of UTC and of the latest.
var zones = []time.Duration{-12 * time.Hour, 0, 14 * time.Hour}

// NamesNow reports whether any part of a line names the time of the run, or its day.
func NamesNow(line string, now time.Time) bool {
	// Cutting a line into fields is slow, and any such part has one of these.
	const epochDigits = 3
	hints := []string{":", "/", strconv.Itoa(now.Year() / 100), strconv.FormatInt(now.Unix(), 10)[:epochDigits]}
	for _, zone := range zones {
		hints = append(hints, now.UTC().Add(zone).Month().String()[:len("Jan")])
	}
	if len(line) > LongestLine || !slices.ContainsFunc(hints, func(hint string) bool { return strings.Contains(line, hint) }) {
		return false
	}
	return slices.ContainsFunc(fieldsOf(line), func(f field) bool { return namesNow(f.kind, line[f.start:f.end], now) })
}

// namesNow reports whether a field names the time of the run, or its day.
func namesNow(kind fieldKind, text string, now time.Time) bool {
	if kind == number {
		return isEpochTime(text, now) || len(text) >= 8 && isToday(text[:8], now)
	}
	if kind != moment {
		return false
	}
	numbers := strings.FieldsFunc(text, func(r rune) bool { return r < '0' || r > '9' })
	if first := numbers[0]; strings.HasPrefix(text, first+":") {
		return isTimeOfDay(text, numbers, now)
	}
	return isToday(text, now)
}

// isEpochTime reports whether text counts the seconds since 1970, or a fraction of them, up to about now.
func isEpochTime(text string, now time.Time) bool {
	const digits = 10
	whole, _, _ := strings.Cut(text, ".")
	if len(whole) < digits || len(whole) > digits+9 || (len(whole)-digits)%3 != 0 {
		return false
	}
	seconds, err := strconv.ParseInt(whole[:digits], 10, 64)
	return err == nil && now.Sub(time.Unix(seconds, 0)).Abs() < time.Hour
}

// isTimeOfDay reports whether an hour and a minute are those of the last few minutes, here or in UTC.
func isTimeOfDay(text string, numbers []string, now time.Time) bool {
	const few = 5
	layout := "15:04"
	if strings.HasSuffix(strings.ToUpper(text), "M") {
		layout = "03:04"
	}
	written := fmt.Sprintf("%02s:%s", numbers[0], numbers[1])
	for ago := range time.Duration(few + 1) {
		then := now.Add(-ago * time.Minute)
		if written == then.Format(layout) || written == then.UTC().Format(layout) {
			return true
		}
	}
	return false
}

// isToday reports whether text holds the date that it now is in some time zone.
func isToday(text string, now time.Time) bool {
	text = strings.Join(strings.Fields(strings.ReplaceAll(text, "_", "-")), " ")
	return slices.ContainsFunc(zones, func(zone time.Duration) bool {
		day := now.UTC().Add(zone)
		has := func(layout string) bool {
			before, after, found := strings.Cut(text, day.Format(layout))
			return found && (before == "" || !isDigit(before[len(before)-1])) && (after == "" || !isDigit(after[0]))
		}
		withYear := []string{
			"2006-01-02", "2006/01/02", "20060102", "02/Jan/2006", "02-Jan-2006", "1/2/2006", "01/02/2006", "02/01/2006", "02.01.2006", "01/02/06", "02/01/06",
			"2006.01.02", "02-01-2006", "01-02-2006",
		}
		if slices.ContainsFunc(withYear, has) {
			return true
		}
		return slices.ContainsFunc([]string{"Jan 2", "Jan 02", "2 Jan", "02 Jan", "January 2", "January 02", "2 January", "02 January"}, has) && !hasOtherYear(text, day)
	})
}

func hasOtherYear(text string, day time.Time) bool {
	return slices.ContainsFunc(strings.Fields(text), func(part string) bool {
		year, err := strconv.ParseUint(part, 10, 16)
		return err == nil && len(part) == 4 && int(year) != day.Year()
	})
}
