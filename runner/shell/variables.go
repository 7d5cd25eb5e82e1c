package shell

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
)

// assignError is the Err of a request with a variable that could not be set, or has no valid name.
type assignError struct {
	name  string
	cause error
}

func (e assignError) Error() string { return fmt.Sprintf("cannot set %s: %v", e.name, e.cause) }

// checkNames keeps anything but a variable's name out of the code that reads or assigns it.
func (s *lockstep) checkNames(request Request) error {
	for _, name := range slices.AppendSeq(slices.Clip(request.Read), maps.Keys(request.Assign)) {
		if !s.driver.isName(name) {
			return assignError{name, errors.New("it is not a variable's name")}
		}
	}
	return nil
}

func (s *lockstep) assign(ctx context.Context, clock timer, values map[string]string) error {
	for name, value := range values {
		code, err := s.driver.assign(name, value)
		if err != nil {
			return assignError{name, err}
		}
		r, err := s.aside(ctx, clock, code, nil)
		if err != nil {
			return err
		}
		if r.state.status != 0 {
			return assignError{name, errors.New("the variable is read-only")}
		}
	}
	return nil
}
