package helpers

import (
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"

	"shout/parser/shellscan"
	"shout/parser/suggest"
)

// state is a snapshot. The shell writes it as "family:identity", NUL, value, NUL, for each resource.
type state struct {
	// values has a value for each time a resource is listed, so that a second PATH entry is a change.
	values map[string]string
	// order lists the entries of each list whose order matters.
	order map[string][]string
}

func (k *Kit) snapshotPath(name string) string {
	// Names that differ only in case must not share a file on macOS.
	return fmt.Sprintf("%s/snapshot.%x", k.Dir, name)
}

// snapshot is the start of shout_snapshot: it points "dump", which the shell then writes, at a name.
func (k *Kit) snapshot(args []string) ([]string, error) {
	if args[0] == "" || !shellscan.IsName("_"+args[0]) {
		return nil, fmt.Errorf("%q is not a name of ASCII letters, digits and _", args[0])
	}
	if err := os.WriteFile(k.snapshotPath(args[0]), nil, 0o600); err != nil {
		return nil, err
	}
	_ = os.Remove(k.Dir + "/dump")
	return nil, os.Symlink(k.snapshotPath(args[0]), k.Dir+"/dump")
}

func (k *Kit) load(names []string) ([]state, error) {
	states := make([]state, len(names))
	for i, name := range names {
		dump, err := os.ReadFile(k.snapshotPath(name))
		if errors.Is(err, os.ErrNotExist) {
			return nil, fmt.Errorf("there is no snapshot %q%s", name, suggest.Hint(name, k.snapshotNames()))
		}
		text, whole := strings.CutSuffix(string(dump), "\x00end\x00")
		if err != nil || !whole {
			return nil, errors.Join(fmt.Errorf("the shell did not finish the snapshot %q", name), err)
		}
		states[i] = k.parseState(strings.Split(text, "\x00"))
	}
	return states, nil
}

func (k *Kit) snapshotNames() []string {
	var names []string
	entries, _ := os.ReadDir(k.Dir)
	for _, entry := range entries {
		var name string
		if _, err := fmt.Sscanf(entry.Name(), "snapshot.%x", &name); err == nil {
			names = append(names, name)
		}
	}
	return names
}

func (k *Kit) parseState(fields []string) state {
	s := state{values: map[string]string{}, order: map[string][]string{}}
	for ; len(fields) >= 2; fields = fields[2:] {
		// shout moves its mocks to the front of PATH, which is no change of the test's.
		if strings.HasPrefix(fields[0], "path:"+k.mockDir("")) {
			continue
		}
		resource := strings.ReplaceAll(fields[0], "\n", `\n`)
		value := fields[1]
		family, _, _ := strings.Cut(resource, ":")
		if _, again := s.values[resource]; !again && (family == "path" || family == "fpath" || family == "hook") {
			// For these, the shell gives the list's name as the value.
			s.order[value] = append(s.order[value], resource)
		}
		s.values[resource] += value + "\x00"
	}
	return s
}

// differences returns the sign of each resource that differs.
func differences(a, b state) map[string]byte {
	signs := map[string]byte{}
	for resource, value := range a.values {
		if now, ok := b.values[resource]; !ok {
			signs[resource] = '-'
		} else if now != value {
			signs[resource] = '~'
		}
	}
	for resource := range b.values {
		if _, ok := a.values[resource]; !ok {
			signs[resource] = '+'
		}
	}
	for list := range a.order {
		differs := func(resource string) bool { return signs[resource] != 0 }
		was := slices.DeleteFunc(slices.Clone(a.order[list]), differs)
		is := slices.DeleteFunc(slices.Clone(b.order[list]), differs)
		// Either side of a swap can be said to have moved. The shorter list is the better account.
		moved := movedUp(was, is)
		if down := movedUp(is, was); len(down) < len(moved) {
			moved = down
		}
		for _, resource := range moved {
			signs[resource] = '~'
		}
	}
	return signs
}

// movedUp returns the entries that have overtaken another between two orders of one list.
func movedUp(was, is []string) []string {
	var moved []string
	for _, entry := range is {
		for slices.Contains(moved, was[0]) {
			was = was[1:]
		}
		if entry == was[0] {
			was = was[1:]
		} else {
			moved = append(moved, entry)
		}
	}
	return moved
}

// changes is shout_changes.
func (k *Kit) changes(names []string) ([]string, error) {
	states, err := k.load(names)
	if err != nil {
		return nil, err
	}
	signs := differences(states[0], states[1])
	lines := slices.Sorted(maps.Keys(signs))
	for i, resource := range lines {
		if strings.HasPrefix(resource, "option:") {
			signs[resource] = '~'
		}
		lines[i] = string(signs[resource]) + resource
	}
	return lines, nil
}

// unloaded is shout_unloaded.
func (k *Kit) unloaded(names []string) ([]string, error) {
	states, err := k.load(names)
	if err != nil {
		return nil, err
	}
	before, loaded, changed, after := states[0], states[1], states[2], states[3]
	changedByUser := differences(loaded, changed)
	var offenders []string
	for resource := range differences(before, after) {
		if changedByUser[resource] == 0 {
			offenders = append(offenders, resource)
		}
	}
	for resource := range differences(changed, after) {
		if changedByUser[resource] != 0 {
			offenders = append(offenders, resource)
		}
	}
	slices.Sort(offenders)
	if len(offenders) > 0 {
		return offenders, errOffenders
	}
	return nil, nil
}
