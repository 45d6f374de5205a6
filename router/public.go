package router

// Public returns the guard that allows everyone. Use it for what a visitor who
// is not signed in may call: a door refuses them a mutation with no guard at all.
func Public() Guard { return func(Caller) error { return nil } }

// IsGuarded reports whether the procedure was given any [Guard].
func (p *Procedure) IsGuarded() bool { return len(p.def.guards) > 0 }
