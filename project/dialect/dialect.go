// Package dialect says which shells shout knows, and finds the one that a user
// names. It starts none: package shell knows how each is driven.
package dialect

import (
	"strings"

	"shout/parser/shellscan"
)

// Dialect is what can be known of a shell without running it.
type Dialect struct {
	// Name is what the shell's program is called, less any version.
	Name   string
	Flavor shellscan.Flavor
	// Builtin is the word that reaches a builtin past a function of its name.
	Builtin string
	// Builtins are the words that the shell never looks up on PATH.
	Builtins []string
	// False is what a test prints when it does not hold, in a shell whose tests succeed either way.
	False string
}

const (
	posixBuiltins = `. : [ alias bg break case cd command continue do done echo elif else esac eval exec exit export false
		fc fg fi for getopts hash if jobs kill local printf pwd read readonly return set shift test then times trap true
		type ulimit umask unalias unset until wait while { } !`
	bashAndZshBuiltins = posixBuiltins + ` [[ builtin coproc declare dirs disown enable function history let logout popd pushd
		select source suspend time typeset`
	bashBuiltins = bashAndZshBuiltins + " bind caller compgen complete compopt help mapfile readarray shopt"
	zshBuiltins  = bashAndZshBuiltins + ` autoload bindkey bye chdir compadd comparguments compcall compctl compdescribe compfiles
		compgroups compquote compset comptags comptry compvalues disable echotc echoti private zregexparse emulate end float foreach
		functions getln integer limit log nocorrect noglob print pushln r rehash repeat sched setopt ttyctl unfunction unhash unlimit
		unsetopt vared whence where which zcompile zformat zle zmodload zparseopts zstyle`
)

// The dialects. Sh also serves for any shell that shout does not know.
var (
	Sh         = &Dialect{Name: "sh", Flavor: shellscan.POSIX, Builtin: "command", Builtins: strings.Fields(posixBuiltins + " chdir")}
	Bash       = &Dialect{Name: "bash", Flavor: shellscan.Bash, Builtin: "builtin", Builtins: strings.Fields(bashBuiltins)}
	Zsh        = &Dialect{Name: "zsh", Flavor: shellscan.Zsh, Builtin: "builtin", Builtins: strings.Fields(zshBuiltins)}
	PowerShell = &Dialect{Name: "pwsh", Flavor: shellscan.PowerShell, False: "False\n"}
)

// All lists the dialects.
var All = []*Dialect{Sh, Bash, Zsh, PowerShell}

// Names returns the names of All.
func Names() []string {
	names := make([]string, len(All))
	for i, d := range All {
		names[i] = d.Name
	}
	return names
}
