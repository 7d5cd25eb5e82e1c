package language

import (
	"cmp"
	"context"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"shout/parser"
	"shout/parser/lazy"
	"shout/project/plan"
	"shout/project/shellcode"
	"shout/project/source"
)

// maxSymbols is the most that one search returns.
const maxSymbols = 1000

// Index knows a little of each of a workspace's transcripts and setup files. The zero value
// is empty. It is safe for concurrent use, and a question never waits for an Update.
type Index struct {
	updating sync.Mutex
	files    atomic.Pointer[[]*indexedFile] // sorted by path
}

// indexedFile never changes once it is made.
type indexedFile struct {
	path    string
	version source.Version
	symbols []WorkspaceSymbol
	// arguments holds the words that follow a program, or a program and its subcommand with a space between.
	arguments map[string][]string
}

// WorkspaceSymbol is a section, a macro or a function.
type WorkspaceSymbol struct {
	Name      string
	IsSection bool
	Path      string
	Line      int
}

func (x *Index) all() []*indexedFile {
	if x == nil || x.files.Load() == nil {
		return nil
	}
	return *x.files.Load()
}

// Update makes the index hold exactly the files at some paths. It reads only those that have changed.
func (x *Index) Update(ctx context.Context, paths []string, files *source.Files) {
	x.updating.Lock()
	defer x.updating.Unlock()
	known := map[string]*indexedFile{}
	for _, f := range x.all() {
		known[f.path] = f
	}
	var now []*indexedFile
	for _, path := range slices.Compact(slices.Sorted(slices.Values(paths))) {
		if ctx.Err() != nil {
			return
		}
		f := known[path]
		version, _ := files.Version(path) // one that is gone has the zero version
		if f == nil || f.version != version {
			text, _ := files.Read(path) // one that cannot be read has nothing in it
			f = &indexedFile{path: path, version: version, arguments: map[string][]string{}}
			f.read(text.Body)
		}
		now = append(now, f)
	}
	x.files.Store(&now)
}

func (f *indexedFile) read(text string) {
	format := plan.DocumentFormat(f.path)
	file := format.Parse(text, filepath.Dir(f.path))
	// A file without a "$ " command is a setup file, written as plain shell.
	if format.MayBeSetup && !file.HasCommand() {
		file = parser.Parse(text, parser.Options{IsSetup: true})
	}
	// Names are cloned, or each would keep the whole text alive.
	addSymbol := func(name string, isSection bool, line int) {
		f.symbols = append(f.symbols, WorkspaceSymbol{strings.Clone(name), isSection, f.path, line})
	}
	for _, section := range file.Sections() {
		if section.Commands > 0 {
			addSymbol(section.Name, true, section.Line)
		}
	}
	for _, b := range file.Blocks(0) {
		if m, ok := macroMention(b); ok && m.Defines {
			addSymbol(m.Name, false, file.LineOf(b))
		}
		for _, function := range functionsIn(file, b) {
			addSymbol(function.Name, false, function.Head.Start.Line)
		}
		if b.Kind == parser.Command {
			for _, call := range shellcode.Calls(b.Code(), file.Flavor, nil) {
				f.learn(call)
			}
		}
	}
}

var (
	subcommandPattern = lazy.Regexp(`^[a-z][a-z0-9_:-]*$`)
	flagPattern       = lazy.Regexp(`^--?[A-Za-z][\w-]*`)
)

// learn notes a call's flags, and the one or two words after its program that look like subcommands.
func (f *indexedFile) learn(call []shellcode.Word) {
	add := func(key, word string) {
		if !slices.Contains(f.arguments[key], word) && len(f.arguments[key]) < maxSymbols {
			key = strings.Clone(key)
			f.arguments[key] = append(f.arguments[key], strings.Clone(word))
		}
	}
	key := filepath.Base(call[0].Value)
	for i, word := range call[1:] {
		if flag := flagPattern().FindString(word.Value); flag != "" {
			add(key, flag)
		} else if i < 2 && strings.Count(key, " ") == i && subcommandPattern().MatchString(word.Value) {
			add(key, word.Value)
			if i == 0 {
				key += " " + word.Value
			}
		}
	}
}

// arguments returns what other files than the one at a path pass to a program, given the words of the call so far.
func (x *Index) arguments(path string, call []string, prefix string) []Item {
	program := filepath.Base(strings.Trim(call[0], `"'`))
	keys := []string{program}
	if len(call) > 1 {
		keys = []string{program + " " + call[1], program}
	}
	uses, rank := map[string]int{}, map[string]int{}
	for i, key := range slices.Backward(keys) {
		takesSubcommand := len(call) == 1+strings.Count(key, " ") && !strings.HasPrefix(prefix, "-")
		for _, f := range x.all() {
			for _, word := range f.arguments[key] {
				if f.path != path && (takesSubcommand || word[0] == '-') {
					uses[word]++
					rank[word] = i
				}
			}
		}
	}
	// The subcommand's own come first, and then the commonest.
	words := slices.SortedFunc(maps.Keys(uses), func(a, b string) int { return cmp.Or(rank[a]-rank[b], uses[b]-uses[a], strings.Compare(a, b)) })
	return plainItems(words[:min(len(words), maxSymbols)], ProgramItem, "used with "+program)
}

// Symbols returns the sections, macros and functions whose names have the characters of a query, in order and in any case.
// Those that have them side by side come first, so that the limit drops the others.
func (x *Index) Symbols(query string) []WorkspaceSymbol {
	query = strings.ToLower(query)
	var whole, scattered []WorkspaceSymbol
	for _, f := range x.all() {
		for _, symbol := range f.symbols {
			name := strings.ToLower(symbol.Name)
			if strings.Contains(name, query) {
				whole = append(whole, symbol)
			} else if hasInOrder(name, query) {
				scattered = append(scattered, symbol)
			}
		}
	}
	found := slices.Concat(whole, scattered)
	return found[:min(len(found), maxSymbols)]
}

func hasInOrder(text, characters string) bool {
	for _, r := range characters {
		var found bool
		_, text, found = strings.Cut(text, string(r))
		if !found {
			return false
		}
	}
	return true
}
