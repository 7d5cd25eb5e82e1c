package language

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"shout/parser"
	"shout/parser/shellscan"
	"shout/project/check"
	"shout/project/config"
	"shout/project/discover"
	"shout/project/plan"
	"shout/project/source"
)

// Project is the files that a name may reach.
type Project struct {
	Files *source.Files
	// Users lists the transcripts that name a setup file, by the setup file's real path.
	Users map[string][]discover.User
	// Transcripts returns the path of every test. It is called only if a name is in a file that any of them may use.
	Transcripts func() []string
}

// Usage is every mention of one name.
type Usage struct {
	// Mentions are grouped by file, and in order within each.
	Mentions []Mention
	// Files holds the tree of each file that has a mention.
	Files map[string]*parser.File

	name Name
	// reached lists the files that share a shell with the name.
	reached []reachedPart
	// known holds their real paths, and whether each mentions the name.
	known map[string]bool
}

// reachedPart is a file, and a transcript in whose shell it runs.
type reachedPart struct {
	check.Part
	user *check.Checker
}

// Find follows a name from a file to its setup files and scripts, and to their other users. A name and
// one that overrides it count as one, since a setup file's commands use whichever is in force.
func (p Project) Find(from *check.Checker, name Name) *Usage {
	u := &Usage{Files: map[string]*parser.File{}, name: name, known: map[string]bool{}}
	first := from.Clone()
	first.Files = p.Files
	first.Refresh()

	queue := u.add(first, p)
	queued := map[string]bool{from.Path: true}
	for ; len(queue) > 0; queue = queue[1:] {
		if queued[queue[0]] {
			continue
		}
		queued[queue[0]] = true
		text, err := p.Files.Read(queue[0])
		if err != nil {
			continue
		}
		settings, _ := config.Load(filepath.Dir(queue[0])) // with an error, these are the defaults
		if settings.File == from.Settings.File {
			settings = from.Settings
		}
		if c := check.New(check.Context{Path: queue[0], Files: p.Files, Settings: settings}, text.Body); u.reaches(c) {
			queue = append(queue, u.add(c, p)...)
		}
	}
	return u
}

// reaches reports whether the name that was found so far has a meaning in another transcript.
func (u *Usage) reaches(c *check.Checker) bool {
	if _, isMacro := c.Header.Macro(u.name.Text); u.name.Kind == macroName && !isMacro {
		return false
	}
	return slices.ContainsFunc(c.Parts(), func(part check.Part) bool { return u.known[source.Real(part.Path)] })
}

// add collects the mentions in a transcript's parts, and returns the transcripts that may share those that have any.
func (u *Usage) add(c *check.Checker, p Project) (others []string) {
	for _, part := range c.Parts() {
		key := source.Real(part.Path)
		if _, seen := u.known[key]; seen || part.IsSourced && u.name.Kind == macroName {
			continue
		}
		reached := reachedPart{part, c}
		found := reached.mentions(u.name.Text, u.name.Kind)
		u.reached = append(u.reached, reached)
		u.known[key] = len(found) > 0
		if len(found) == 0 {
			continue
		}
		u.Mentions = append(u.Mentions, found...)
		u.Files[part.Path] = part.File
		anyMayUse := part.IsSourced
		for _, user := range p.Users[key] {
			anyMayUse = anyMayUse || user.IsProject
			if !user.IsProject {
				others = append(others, user.Path)
			}
		}
		if anyMayUse && p.Transcripts != nil {
			others = append(others, p.Transcripts()...)
		}
	}
	return others
}

// describe names a line of the file, briefly enough for an editor's one-line message.
func (r reachedPart) describe(line int) string {
	return fmt.Sprintf("%s:%d", source.Name(r.user.Settings.Dir, r.Path), line+1)
}

// blocksWith yields the blocks that have some text in them.
func (r reachedPart) blocksWith(text string) func(yield func(*parser.Block) bool) {
	return func(yield func(*parser.Block) bool) {
		for _, b := range r.File.Blocks(0) {
			if (!b.Foreign || b.Kind == parser.Attachment) && strings.Contains(b.Source, text) && !yield(b) {
				return
			}
		}
	}
}

func (r reachedPart) mentions(name string, kinds ...NameKind) []Mention {
	var found []Mention
	for b := range r.blocksWith(name) {
		for _, m := range r.mentionsOfKinds(b, kinds) {
			if m.Name == name && slices.Contains(kinds, m.kind) {
				m.Location = parser.Location{Path: r.Path, Range: m.Range.Shift(r.File.LineOf(b))}
				found = append(found, m)
			}
		}
	}
	return found
}

// mentionsOfKinds spares a search for a macro the parsing of every command.
func (r reachedPart) mentionsOfKinds(b *parser.Block, kinds []NameKind) []Mention {
	if !slices.Equal(kinds, []NameKind{macroName}) {
		return mentionsIn(r.user, b)
	}
	if m, ok := macroMention(b); ok {
		return []Mention{m}
	}
	return nil
}

// CheckName refuses a rename that would, or might, change what any command does.
func (u *Usage) CheckName(name string) error {
	if err := u.checkSpelling(name); err != nil {
		return err
	}
	if !slices.ContainsFunc(u.Mentions, func(m Mention) bool { return m.Defines }) {
		return fmt.Errorf("%s is not set by these files, so it cannot be renamed in them", u.name.Text)
	}
	for _, part := range u.reached {
		if err := u.checkPart(part, name); err != nil && name != u.name.Text {
			return err
		}
	}
	return nil
}

func (u *Usage) checkSpelling(name string) error {
	// Other characters could turn a setup file's command into a comment or a directive.
	isOdd := func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune("_-.:+", r)
	}
	if u.name.Kind == macroName && (name == "" || strings.ContainsFunc(name, isOdd)) {
		return fmt.Errorf("%q is not a name of letters, digits and _-.:+", name)
	}
	if u.name.Kind != macroName && !shellscan.IsName(name) {
		return fmt.Errorf("%q is not a name of ASCII letters, digits and _", name)
	}
	return nil
}

// shellVariables have a meaning to the shell itself.
var shellVariables = []string{"CDPATH", "HOME", "IFS", "LANG", "LC_ALL", "OLDPWD", "OPTARG", "OPTIND", "PATH", "PS4", "PWD", "RANDOM", "REPLY"}

func (u *Usage) checkPart(part reachedPart, name string) error {
	taken := []NameKind{macroName, functionName}
	switch u.name.Kind {
	case macroName:
		taken = taken[:1]
	case functionName:
		if _, isMock := part.user.Header.Last("mock", name); isMock || slices.Contains(part.user.Header.Shell.Dialect.Builtins, name) {
			return fmt.Errorf("%q is a builtin, a keyword or a mock", name)
		}
	case variableName:
		taken = []NameKind{variableName}
		if err := u.checkVariable(part, name); err != nil {
			return err
		}
	}
	if others := part.mentions(name, taken...); len(others) > 0 {
		return fmt.Errorf("%q is already in use at %s", name, part.describe(others[0].Range.Start.Line))
	}
	for b := range part.blocksWith(u.name.Text) {
		if mayHide(part.user, b, u.name) {
			return fmt.Errorf("%s may use %s in a way that cannot be followed, such as within quotes; rename it by hand", part.describe(part.File.LineOf(b)), u.name.Text)
		}
	}
	return nil
}

func (u *Usage) checkVariable(part reachedPart, name string) error {
	for _, either := range []string{u.name.Text, name} {
		setByShout := slices.ContainsFunc(part.user.Format.Variables, func(v plan.Variable) bool { return v.Name == either })
		if setByShout || slices.Contains(shellVariables, either) {
			return fmt.Errorf("%s has a meaning to shout or to the shell", either)
		}
	}
	if d, ok := part.user.Header.Last("pattern", u.name.Text); ok && d.Value == "" {
		return fmt.Errorf("%s is a built-in pattern, which is chosen by its name", u.name.Text)
	}
	// Text that only looks like the new name would become a use of it.
	reads := readsVariable(name)
	for b := range part.blocksWith(name) {
		if b.Kind != parser.Comment && reads.MatchString(b.Text()) {
			return fmt.Errorf("%q is already in use at %s", name, part.describe(part.File.LineOf(b)))
		}
	}
	return nil
}
