package plugin

import (
	"errors"
	"fmt"
)

// The kinds of error that a [Link] returns, to be tested with [errors.Is]. The
// text of each error is fit to show to a user, and says what to check.
var (
	// ErrUnreachable means that the request was not run, so it is safe to repeat.
	ErrUnreachable = errors.New("the game server is unreachable")
	// ErrOutcomeUnknown means that the request was sent and no answer came.
	ErrOutcomeUnknown = errors.New("outcome unknown")
	// ErrInvalid means that the request was refused before it was sent.
	ErrInvalid = errors.New("invalid request")
)

// linkError has a kind without having the kind's words in its text.
type linkError struct {
	kind error
	error
}

func (e linkError) Unwrap() []error { return []error{e.kind, e.error} }

func invalidf(format string, args ...any) error {
	return linkError{ErrInvalid, fmt.Errorf(format, args...)}
}

func unreachablef(format string, args ...any) error {
	return linkError{ErrUnreachable, fmt.Errorf(format, args...)}
}

// unknownOutcome keeps only the text of its cause, which may be of the kind
// that invites a retry.
func unknownOutcome(cause error) error {
	if errors.Is(cause, ErrOutcomeUnknown) {
		return cause
	}
	return fmt.Errorf("%w: %s; the request was sent, so check whether it took effect before you repeat it", ErrOutcomeUnknown, cause.Error())
}

// changedNothing is for the error of a request that only reads, which is always safe to repeat.
func changedNothing(err error) error {
	if errors.Is(err, ErrOutcomeUnknown) {
		return unreachablef("the game stopped answering; check that it is running, and not frozen or changing map")
	}
	return err
}
