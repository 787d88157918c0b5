package registry

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/apparentlymart/go-versions/versions"
	"github.com/apparentlymart/go-versions/versions/constraints"
)

type version = versions.Version

// constraint is a Terraform version constraint.
type constraint struct {
	text    string
	allowed versions.Set
	// pinned is the only version that meets the constraint, or nil.
	pinned *version
}

func parseConstraint(text string) (constraint, error) {
	c := constraint{text: strings.TrimSpace(text), allowed: versions.Released}
	if c.text == "" {
		return c, nil
	}
	// The library refuses doubled spaces, which Terraform takes.
	terms := strings.Split(c.text, ",")
	for i, term := range terms {
		terms[i] = strings.Join(strings.Fields(term), " ")
	}
	spec, err := withoutPanic(func() (constraints.IntersectionSpec, error) { return constraints.ParseRubyStyleAll(terms...) })
	if err != nil {
		return c, fmt.Errorf(`%q is not a version constraint such as "3.6.3", "~> 3.6" or ">= 3, < 4": %w`, text, err)
	}
	c.allowed = versions.MeetingConstraints(spec)
	for _, term := range spec {
		if term.Operator != constraints.OpEqual {
			continue
		}
		if v, ok := parseVersion(term.Boundary.ConstrainToZero().String()); ok && (len(spec) == 1 || c.allowed.Has(v)) {
			c.pinned = &v
		}
	}
	return c, nil
}

func (c constraint) allows(v version) bool {
	if c.pinned != nil {
		return v == *c.pinned
	}
	// The library takes 0.0.0 for no version at all, and has it in no set.
	return c.allowed.Has(v) || (v == versions.Unspecified && c.text == "")
}

// newest returns the newest of the versions that meet the constraint, or nil.
func (c constraint) newest(list []version) (best *version) {
	for _, v := range list {
		if c.allows(v) && (best == nil || v.GreaterThan(*best)) {
			best = &v
		}
	}
	return best
}

// parseVersion takes "0.2" for 0.2.0, as OpenTofu does. A version's String is safe in a path or a URL.
func parseVersion(text string) (version, bool) {
	v, err := withoutPanic(func() (version, error) { return versions.ParseVersion(text) })
	return v, err == nil
}

// parseVersions returns the names that are versions, newest first and each once.
func parseVersions(names []string) []version {
	var list []version
	for _, name := range names {
		if v, ok := parseVersion(name); ok {
			list = append(list, v)
		}
	}
	return newestFirst(list)
}

func newestFirst(list []version) []version {
	versions.List(list).Sort()
	slices.Reverse(list)
	return slices.Compact(list)
}

// withoutPanic runs one of the library's parsers, which panic on a number that does not fit in 64 bits.
func withoutPanic[T any](parse func() (T, error)) (parsed T, err error) {
	defer func() {
		if recover() != nil {
			err = errors.New("a number is missing or too large")
		}
	}()
	return parse()
}
