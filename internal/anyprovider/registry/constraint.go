package registry

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/hashicorp/go-version"
)

// constraint has OpenTofu's meaning. That of version.Constraints differs: it lets a range select a pre-release, and
// puts no upper bound on "~> 1".
type constraint struct {
	text  string
	terms []term
}

type term struct {
	operator string
	version  *version.Version
	// hasPatch says that all three numbers were written.
	hasPatch bool
}

var termPattern = regexp.MustCompile(`^\s*(=|!=|>=|<=|>|<|~>|)\s*(\d+(?:\.\d+(\.\d+)?)?(?:[-+]\S+)?)\s*$`)

func parseConstraint(text string) (constraint, error) {
	c := constraint{text: strings.TrimSpace(text)}
	if c.text == "" {
		return c, nil
	}
	for part := range strings.SplitSeq(text, ",") {
		match := termPattern.FindStringSubmatch(part)
		if match == nil {
			return c, fmt.Errorf(`%q is not a version constraint such as "3.6.3", "~> 3.6" or ">= 3, < 4"`, text)
		}
		v, err := version.NewSemver(match[2])
		if err != nil {
			return c, fmt.Errorf("%q is not a version constraint: %w", text, err)
		}
		c.terms = append(c.terms, term{operator: strings.TrimPrefix(match[1], "="), version: v, hasPatch: match[3] != ""})
	}
	return c, nil
}

// pinned returns the only version that can meet the constraint, or nil.
func (c constraint) pinned() *version.Version {
	for _, t := range c.terms {
		if t.operator == "" && c.allows(t.version) {
			return t.version
		}
	}
	return nil
}

// newest returns the newest of the versions that meet the constraint, or nil.
func (c constraint) newest(versions []*version.Version) (best *version.Version) {
	for _, v := range versions {
		if c.allows(v) && (best == nil || v.GreaterThan(best)) {
			best = v
		}
	}
	return best
}

func (c constraint) allows(v *version.Version) bool {
	named := slices.ContainsFunc(c.terms, func(t term) bool { return t.operator == "" })
	return (named || v.Prerelease() == "") && !slices.ContainsFunc(c.terms, func(t term) bool { return !t.allows(v) })
}

func (t term) allows(v *version.Version) bool {
	order := v.Compare(t.version)
	switch t.operator {
	case "":
		return v.String() == t.version.String()
	case "!=":
		return v.String() != t.version.String()
	case ">":
		return order > 0
	case ">=":
		return order >= 0
	case "<":
		return order < 0
	case "<=":
		return order <= 0
	}
	// "~> 1.2.3" ends before 1.3.0, and "~> 1.2" and "~> 1" before 2.0.0.
	numbers := t.version.Segments64()
	next := fmt.Sprintf("%d.0.0", numbers[0]+1)
	if t.hasPatch {
		next = fmt.Sprintf("%d.%d.0", numbers[0], numbers[1]+1)
	}
	end, err := version.NewSemver(next)
	return err == nil && order >= 0 && v.LessThan(end)
}

// parseVersions keeps the names that are versions in their canonical form, which is safe in a path or URL.
func parseVersions(names []string) []*version.Version {
	var versions []*version.Version
	for _, name := range names {
		if v, err := version.NewSemver(name); err == nil && v.String() == name && len(v.Segments()) == 3 {
			versions = append(versions, v)
		}
	}
	return versions
}
