package router

import "slices"

// Meta attaches a fact of the application's own to a procedure, such as its
// cost or its group. Middleware and doors find it by its type, with [MetaOf]
// or [AllMetaOf], so give each kind of fact a named type.
func Meta[T any](value T) Option {
	return option(func(d *definition) { d.meta = append(d.meta, value) })
}

// MetaOf returns the last value of type T that p was given with [Meta].
func MetaOf[T any](p *Procedure) (value T, ok bool) {
	for _, m := range slices.Backward(p.def.meta) {
		if value, ok = m.(T); ok {
			break
		}
	}
	return value, ok
}

// AllMetaOf returns every value of type T that p was given with [Meta], in order.
func AllMetaOf[T any](p *Procedure) []T {
	var values []T
	for _, m := range p.def.meta {
		if value, ok := m.(T); ok {
			values = append(values, value)
		}
	}
	return values
}

// NonDestructive says that a mutation only adds: it deletes and overwrites nothing.
func NonDestructive() Option {
	return option(func(d *definition) { d.nonDestructive = true })
}

// Idempotent says that repeating a mutation with the same input changes nothing more.
func Idempotent() Option {
	return option(func(d *definition) { d.idempotent = true })
}

// IsDestructive reports whether the procedure may delete or overwrite
// something. That is assumed of a mutation unless it was given [NonDestructive].
func (p *Procedure) IsDestructive() bool {
	return p.def.kind == KindMutation && !p.def.nonDestructive
}

// IsIdempotent reports whether a call is safe to repeat. That is assumed of
// all but a mutation, which needs [Idempotent].
func (p *Procedure) IsIdempotent() bool {
	return p.def.kind != KindMutation || p.def.idempotent
}
