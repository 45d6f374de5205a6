package router

import (
	"cmp"
	"errors"
	"fmt"
	"log/slog"
	"maps"
	"regexp"
	"slices"
)

// A Route is either [Routes] or a procedure made by [Query], [Mutation] or
// [Subscription].
type Route interface {
	mount(r *Router, path string) error
}

// Routes names procedures and groups of them. A procedure's path is the names
// that lead to it, joined by dots.
type Routes map[string]Route

var routeName = regexp.MustCompile(`^[\w-]+$`)

func (routes Routes) mount(r *Router, prefix string) error {
	var errs []error
	for _, name := range slices.Sorted(maps.Keys(routes)) {
		path := name
		if prefix != "" {
			path = prefix + "." + name
		}
		switch route := routes[name]; {
		case !routeName.MatchString(name):
			errs = append(errs, fmt.Errorf("%s: a name holds only letters, digits, _ and -", path))
		case route == nil:
			errs = append(errs, fmt.Errorf("%s: the route is nil", path))
		default:
			errs = append(errs, route.mount(r, path))
		}
	}
	return errors.Join(errs...)
}

// Options configures a [Router]. The zero value works.
type Options struct {
	// Middleware wraps every call; the first is the outermost.
	Middleware []Middleware
	// Logger receives the causes of internal errors. The default is [slog.Default].
	Logger *slog.Logger
}

// A Router runs procedures. It is safe for concurrent use.
type Router struct {
	procedures []*Procedure
	byPath     map[string]*Procedure
	handler    Handler
	log        *slog.Logger
}

// New builds a router. It reports every mistake in routes, each with its path.
// opts may be nil.
func New(routes Routes, opts *Options) (*Router, error) {
	opts = cmp.Or(opts, &Options{})
	r := &Router{
		byPath:  map[string]*Procedure{},
		handler: recovering(run),
		log:     cmp.Or(opts.Logger, slog.Default()),
	}
	if err := routes.mount(r, ""); err != nil {
		return nil, err
	}
	for _, wrap := range slices.Backward(opts.Middleware) {
		r.handler = wrap(r.handler)
	}
	r.handler = recovering(r.handler)
	return r, nil
}

// Procedures lists the whole tree, depth first and by name.
func (r *Router) Procedures() []*Procedure { return slices.Clone(r.procedures) }

// Lookup returns the procedure at path, or a [NotFound] error.
func (r *Router) Lookup(path string) (*Procedure, error) {
	p, ok := r.byPath[path]
	if !ok {
		return nil, Errorf(NotFound, "no procedure is named %.80q", path)
	}
	return p, nil
}
