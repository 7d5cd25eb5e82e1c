package parser

import (
	"fmt"
	"strings"
	"time"
)

// ParseTimeout reads a duration such as "30s"; "0" means no timeout.
func ParseTimeout(text string) (time.Duration, error) {
	d, err := time.ParseDuration(text)
	if err == nil && d >= 0 {
		return d, nil
	}
	number := text[:len(text)-len(strings.TrimLeft(text, "0123456789."))]
	if number == "" {
		return 0, fmt.Errorf("%q is not a duration such as 500ms, 30s or 2m", text)
	}
	unit := "s"
	if written := strings.ToLower(strings.TrimSpace(text[len(number):])); strings.HasPrefix(written, "ms") || strings.HasPrefix(written, "mil") {
		unit = "ms"
	} else if strings.HasPrefix(written, "m") || strings.HasPrefix(written, "h") {
		unit = written[:1]
	}
	return 0, fmt.Errorf("%q is not a duration (did you mean %q?)", text, number+unit)
}

// addSeconds returns the fix for a timeout that lacks only its unit, or nil.
func addSeconds(text string, r Range) *Fix {
	if _, err := ParseTimeout(text + "s"); err != nil {
		return nil
	}
	return Replace("Change to "+text+"s", r, text+"s")
}
