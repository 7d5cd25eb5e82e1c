package main

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"

	"shout/internal/testenv"
)

// hostile has every verdict, and names and output that imitate each format.
var hostile = map[string]string{
	"a # TODO\n.shout": "@teardown printf '\\033--\\n'; false\n## A <b> & \\# SKIP \x07 ]]>\n" +
		"$ printf 'ok 9\\a\\377\\000]]>\\nBail out!\\n1..1\\r\\357\\277\\276' # TODO\n$ echo job &\n$ wait; exit\n$ true\n",
	"b.shout": "@require false\n$ true\n",
	"c.shout": "@evn\n",
}

func runReport(t *testing.T, format string) (*project, string) {
	p := newProject(t, hostile)
	out := p.limited(1, "exec 2>stderr >report", "test --format "+format)
	if out+p.read("stderr") != "" {
		t.Errorf("stderr has %q", p.read("stderr"))
	}
	return p, p.read("report")
}

func TestTAPIsReadByProve(t *testing.T) {
	t.Parallel()
	p, _ := runReport(t, "tap")
	out := p.finish(p.command(testenv.Need(t, "prove"), "--exec", "cat", "report"), 1)
	wantIn(t, out, "Tests: 6 Failed: 3", "Failed tests:  1, 4, 6", "less 1 skipped subtest")
	if strings.Contains(out, "Parse errors") || strings.Contains(out, "TODO") {
		t.Error(out)
	}
}

func TestJUnitIsReadByExpat(t *testing.T) {
	t.Parallel()
	p, _ := runReport(t, "junit")
	const script = `import xml.etree.ElementTree as x
root = x.parse("report").getroot()
print([root.get(k) for k in ("tests", "failures", "errors", "skipped")], [len(root.findall(".//" + k)) for k in ("testcase", "failure", "error", "skipped")])
print(root[0][0].get("name"), root[0].findtext("system-out"))`
	out := p.finish(p.command(testenv.Need(t, "python3"), "-c", script), 0)
	wantIn(t, out, "['6', '2', '1', '1'] [6, 2, 1, 1]", `A <b> & \# SKIP \x07 ]]>: $ printf`, "job")
}

func TestJSONEvents(t *testing.T) {
	t.Parallel()
	_, text := runReport(t, "json")
	var got []string
	for line := range strings.Lines(text) {
		var e struct {
			Event, Verdict string
			Line, Failed   int
		}
		if err := json.Unmarshal([]byte(line), &e); err != nil {
			t.Fatal(err, line)
		}
		got = append(got, strings.TrimSpace(e.Event+" "+e.Verdict))
	}
	want := []string{
		"file_start", "command_start", "result failed", "command_start", "result passed", "command_start", "result passed", "result not_run",
		"command_start", "warning", "background", "file_end",
		"file_start", "command_start", "result skipped", "file_end", "file_start", "result failed", "file_end", "summary",
	}
	if !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
	wantIn(t, text, `"passed":2,"updated":0,"failed":2,"not_run":1,"skipped":1`, `"line":3,"section":"A <b>`, `"status":0,"expected_status":"0"`, `"code":"unknown-directive"`)
}

func TestNoControlByteReachesAPipe(t *testing.T) {
	t.Parallel()
	_, text := runReport(t, "pretty")
	wantIn(t, text, `+ ok 9`, `\x07`, "2 passed, 2 failed")
	if strings.ContainsFunc(text, func(r rune) bool { return r < ' ' && r != '\n' || r == 0xfffd }) {
		t.Errorf("%q", text)
	}
}
