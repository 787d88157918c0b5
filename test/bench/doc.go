// Package bench measures what Trestle adds to a provider's own work. Run it with `make bench`; docs/performance.md
// gives the method.
package bench
