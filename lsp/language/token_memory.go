package language

import (
	"shout/parser/shellscan"
	"shout/project/shellcode"
)

// TokenMemory holds the roles of the code in the last two calls of Tokens, since an editor asks again after
// each edit and parsing is half the work. The zero value is ready. It is for one call at a time.
type TokenMemory struct {
	flavor       shellscan.Flavor
	now, earlier map[string][]shellcode.Role
}

// begin starts a call, and forgets what the last one did not use.
func (m *TokenMemory) begin(flavor shellscan.Flavor) {
	m.earlier = m.now
	if flavor != m.flavor {
		m.earlier = nil
	}
	m.flavor = flavor
	m.now = make(map[string][]shellcode.Role, len(m.earlier))
}

func (m *TokenMemory) roles(code string) []shellcode.Role {
	roles, known := m.earlier[code]
	if !known {
		roles = shellcode.Roles(code, m.flavor)
	}
	m.now[code] = roles
	return roles
}
