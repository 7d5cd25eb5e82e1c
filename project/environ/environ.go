// Package environ builds the environment that a test starts with. It is the one
// place that decides what is inherited and what PATH holds.
package environ

import (
	"os"
	"slices"
	"strings"
)

// cleanPath is the PATH of a test that inherits none.
const cleanPath = "/usr/local/bin:/usr/bin:/bin"

// gitVariables are what "git rev-parse --local-env-vars" lists, in any version.
// From a git hook, they would aim a test's git at the real repository.
var gitVariables = []string{
	"GIT_ALTERNATE_OBJECT_DIRECTORIES", "GIT_COMMON_DIR", "GIT_CONFIG", "GIT_CONFIG_COUNT", "GIT_CONFIG_PARAMETERS",
	"GIT_DIR", "GIT_GRAFT_FILE", "GIT_IMPLICIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_INTERNAL_SUPER_PREFIX",
	"GIT_NO_REPLACE_OBJECTS", "GIT_OBJECT_DIRECTORY", "GIT_PREFIX", "GIT_REPLACE_REF_BASE", "GIT_SHALLOW_FILE", "GIT_WORK_TREE",
}

// shellVariables change what a shell does before a test has run anything:
// CDPATH can send "cd build" to the user's own, and the rest run code or set options.
var shellVariables = []string{"CDPATH", "BASH_ENV", "ENV", "SHELLOPTS", "BASHOPTS"}

// isDropped reports whether no test inherits a variable.
func isDropped(name string) bool {
	// git gives its hooks the author and the date of the commit that is being made.
	isIdentity := strings.HasPrefix(name, "GIT_AUTHOR_") || strings.HasPrefix(name, "GIT_COMMITTER_")
	return isIdentity || slices.Contains(gitVariables, name) || slices.Contains(shellVariables, name)
}

// Env is an environment: "NAME=value" strings, one for each name.
type Env []string

// Inherit returns shout's own environment, less the hidden names, or if clean is set only a PATH.
func Inherit(clean bool, hidden []string) Env {
	var env Env
	if !clean {
		env = slices.DeleteFunc(os.Environ(), func(variable string) bool {
			name, _, _ := strings.Cut(variable, "=")
			return slices.Contains(hidden, name) || isDropped(name)
		})
	}
	if env.index("PATH") < 0 {
		env = append(env, "PATH="+cleanPath)
	}
	return env
}

func (e *Env) index(name string) int {
	return slices.IndexFunc(*e, func(variable string) bool {
		rest, ok := strings.CutPrefix(variable, name)
		return ok && strings.HasPrefix(rest, "=")
	})
}

// Get returns a variable's value, or "".
func (e *Env) Get(name string) string {
	if i := e.index(name); i >= 0 {
		return (*e)[i][len(name)+1:]
	}
	return ""
}

// Set adds or replaces variables.
func (e *Env) Set(variables ...string) {
	for _, variable := range variables {
		name, _, _ := strings.Cut(variable, "=")
		if i := e.index(name); i >= 0 {
			(*e)[i] = variable
		} else {
			*e = append(*e, variable)
		}
	}
}

// PrependPath puts directories in front of PATH.
func (e *Env) PrependPath(dirs []string) {
	// An empty entry would mean the current directory.
	if path := e.Get("PATH"); path != "" {
		dirs = append(slices.Clip(dirs), path)
	}
	e.Set("PATH=" + strings.Join(dirs, ":"))
}
