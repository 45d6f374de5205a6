// Package peers holds the benchmarks that compare the doors with other
// libraries. It is a module of its own, so that those stay out of the product's.
//
// In each benchmark the first contender is the yardstick, and the others report
// their time as a multiple of it.
package peers
