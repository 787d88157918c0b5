package diff

import (
	"slices"

	"github.com/zclconf/go-cty/cty"

	"github.com/trestle-iac/trestle/internal/shape"
	"github.com/trestle-iac/trestle/internal/terraform/values"
)

// replaceTree holds the paths that force a replacement. A nil tree has none.
type replaceTree struct {
	// here says that a path ends at this node.
	here     bool
	children map[string]*replaceTree
}

func newReplaceTree(paths []cty.Path) *replaceTree {
	root := &replaceTree{}
	for _, path := range paths {
		node := root
		for _, step := range path {
			key := stepKey(step)
			if node.children == nil {
				node.children = map[string]*replaceTree{}
			}
			if node.children[key] == nil {
				node.children[key] = &replaceTree{}
			}
			node = node.children[key]
		}
		node.here = true
	}
	return root
}

func stepKey(step cty.PathStep) string {
	if attribute, ok := step.(cty.GetAttrStep); ok {
		return attribute.Name
	}
	key := step.(cty.IndexStep).Key
	if key.Type() == cty.Number {
		return values.NumberText(key)
	}
	return key.AsString()
}

func (t *replaceTree) child(key string) *replaceTree {
	if t == nil {
		return nil
	}
	return t.children[key]
}

// markReplacement blames the changes found at a place, from start on, for the replacement paths that end there or
// that no change below has answered for. A path stops at a set, so the fields declared ForceNew are preferred.
func (d *differ) markReplacement(s *shape.Shape, at place, start int) {
	if at.replacing == nil || !at.replacing.here && slices.ContainsFunc(d.changes[start:], func(c Change) bool { return c.Replace }) {
		return
	}
	if len(d.changes) == start {
		d.add(at.change(s, Update), at)
	}
	changes := d.changes[start:]
	for _, suspect := range []func(Change) bool{
		func(c Change) bool { return c.forceNew && !c.minor },
		func(c Change) bool { return !c.minor && (!c.unwritten || !c.field.Computed) },
		func(c Change) bool { return !c.minor },
		func(Change) bool { return true },
	} {
		if slices.ContainsFunc(changes, suspect) {
			for i := range changes {
				changes[i].Replace = changes[i].Replace || suspect(changes[i])
			}
			return
		}
	}
}
