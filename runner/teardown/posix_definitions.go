package teardown

import (
	"path/filepath"
	"slices"

	"mvdan.cc/sh/v3/syntax"

	"shout/project/shellcode"
	"shout/project/source"
)

// maxScripts is the most sourced scripts that are read for one file.
const maxScripts = 100

// definitions is the code that a file's commands can reach by a call.
type definitions struct {
	language posix
	// definers holds the commands that define each name, until a call of it moves their definitions to functions.
	definers  map[string][]string
	functions map[string][]function
	// scripts holds each sourced script by its path, and scriptOf by the text of a call that sources it.
	// One that cannot be found, read or parsed is nil.
	scripts, scriptOf map[string]*sourcedScript
}

// function is one definition, and the command or script that holds it.
type function struct {
	body      *syntax.Stmt
	code      string
	isSourced bool
}

type sourcedScript struct {
	tree *syntax.File
	code string
}

func newDefinitions(language posix) *definitions {
	return &definitions{
		language: language, definers: map[string][]string{}, functions: map[string][]function{},
		scripts: map[string]*sourcedScript{}, scriptOf: map[string]*sourcedScript{},
	}
}

// functionsOf returns every definition of a name.
func (d *definitions) functionsOf(name string) []function {
	for _, code := range slices.Compact(d.definers[name]) {
		tree, _ := shellcode.Parse(code, d.language.dialect.Flavor) // it has parsed before
		for node := range syntax.Preorder(tree) {
			if f, ok := node.(*syntax.FuncDecl); ok && f.Name != nil && f.Name.Value == name {
				d.functions[name] = append(d.functions[name], function{body: f.Body, code: code})
			}
		}
	}
	delete(d.definers, name)
	return d.functions[name]
}

// add takes in the functions that some code defines, and the scripts that it sources.
func (d *definitions) add(tree *syntax.File, s scope) {
	for node := range syntax.Preorder(tree) {
		switch node := node.(type) {
		case *syntax.FuncDecl:
			switch {
			case node.Name == nil:
			case s.isSourced:
				d.functions[node.Name.Value] = append(d.functions[node.Name.Value], function{body: node.Body, code: s.code, isSourced: true})
			default:
				d.definers[node.Name.Value] = append(d.definers[node.Name.Value], s.code)
			}
		case *syntax.CallExpr:
			if slices.ContainsFunc(node.Args, func(word *syntax.Word) bool { return shellcode.IsSource(word.Lit()) }) {
				d.scriptOf[s.text(node)] = d.load(d.language.findScript(s.text(node)))
			}
		}
	}
}

func (d *definitions) load(path string) *sourcedScript {
	if script, seen := d.scripts[path]; seen || path == "" || len(d.scripts) == maxScripts {
		return script
	}
	d.scripts[path] = nil
	text, err := source.Read(path)
	if err != nil {
		return nil
	}
	tree, err := shellcode.Parse(text.Body, d.language.dialect.Flavor)
	if err != nil {
		return nil
	}
	d.scripts[path] = &sourcedScript{tree: tree, code: text.Body}
	d.add(tree, scope{code: text.Body, isSourced: true})
	return d.scripts[path]
}

// findScript knows a path that is written out, or made of the variables that the shell starts with.
func (f File) findScript(call string) string {
	calls := shellcode.Calls(call, f.Dialect.Flavor, func(name string) (string, bool) {
		value := f.Env.Get(name)
		return value, value != ""
	})
	if len(calls) == 0 {
		return ""
	}
	return shellcode.FindSourced(calls[0], filepath.SplitList(f.Env.Get("PATH")), f.Fixtures)
}
