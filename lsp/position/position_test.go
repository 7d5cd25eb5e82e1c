package position_test

import (
	"strings"
	"testing"

	"pgregory.net/rapid"

	"shout/internal/seeded"
	"shout/lsp/position"
	"shout/parser"
)

func TestPositionsAreThoseOfACountThroughTheText(t *testing.T) {
	piece := rapid.SampledFrom([]string{"$ a", "x", "😀", "é", "\n", "\n", "\r", "\r\n", "# c"})
	text := rapid.Map(rapid.SliceOfN(piece, 0, 12), func(pieces []string) string { return strings.Join(pieces, "") })
	seeded.Check(t, "2000", func(t *rapid.T) {
		encoding := position.Encoding{UTF8: rapid.Bool().Draw(t, "utf8"), ReturnEndsLine: rapid.Bool().Draw(t, "returns")}
		file := parser.Parse(text.Draw(t, "text"), parser.Options{})
		mapper := position.NewMapper(file, encoding)
		for range 3 {
			start := mapper.Pos(position.Position{Line: rapid.Uint32Range(0, 4).Draw(t, "line"), Character: rapid.Uint32Range(0, 4).Draw(t, "column")})
			end := parser.Pos{Line: start.Line + rapid.IntRange(0, 1).Draw(t, "lines"), Col: start.Col}
			if end.Line > start.Line {
				end.Col = 0
			}
			mapper = mapper.After(file.Apply(parser.Edit{Range: parser.Range{Start: start, End: end}, Text: text.Draw(t, "typed")}))

			var (
				own    parser.Pos
				client position.Position
			)
			now := file.String()
			for i, r := range now {
				withinEnding := r == '\n' && i > 0 && now[i-1] == '\r'
				if !withinEnding && (mapper.Position(own) != client || mapper.Pos(client) != own || mapper.FileLine(int(client.Line)) != own.Line) {
					t.Fatalf("in %q, %v is %v and %v is %v", now, own, mapper.Position(own), client, mapper.Pos(client))
				}
				own.Col += len(string(r))
				client.Character += encoding.Width(string(r))
				if r == '\n' {
					own = parser.Pos{Line: own.Line + 1}
				}
				if r == '\n' || r == '\r' && encoding.ReturnEndsLine && !strings.HasPrefix(now[i:], "\r\n") {
					client = position.Position{Line: client.Line + 1}
				}
			}
		}
	})
}
