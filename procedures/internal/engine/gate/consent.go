package gate

import (
	"context"
	"slices"
)

// A Consent is what was confirmed ahead of a call: a digest for each server. It
// can be stored, as it holds no console line.
type Consent map[string]string

type consentKey struct{}

// ConsentTo returns the consent that covers these risks and no others.
func ConsentTo(risks []Risk) Consent {
	consent := Consent{}
	for _, risk := range risks {
		consent[risk.Server] = risk.digest()
	}
	return consent
}

// WithConsent makes the gate pass what consent covers and hold all else. It then
// asks no one, and reads no confirm.
func WithConsent(ctx context.Context, consent Consent) context.Context {
	return context.WithValue(ctx, consentKey{}, consent)
}

func (c Consent) covers(risks []Risk) bool {
	return !slices.ContainsFunc(risks, func(risk Risk) bool { return c[risk.Server] != risk.digest() })
}

// IsSettled reports whether nothing is left to ask, whatever the call turns out to do.
func (c Confirmation) IsSettled(ctx context.Context) bool {
	return !IsRehearsal(ctx) && (ctx.Value(consentKey{}) != nil || c.Confirm && c.Shown == "" && !NeedsPerson(ctx))
}
