package lifecycle

import "slices"

// Step is one step of an ignored path.
type Step struct {
	key     string
	index   int
	isIndex bool
}

// Key is the step to an entry of a map, or to the member of an object that has this Name in its shape.
func Key(key string) Step { return Step{key: key} }

// Index is the step to an element of a list.
func Index(index int) Step { return Step{index: index, isIndex: true} }

// Wildcard is the step to every member, entry or element.
var Wildcard = Key("*")

// Ignored holds the paths whose changes are ignored. The zero value has none.
//
// The paths are kept as a tree, so that a step costs the same however many there are. A step can match both by name
// and by wildcard, so what is ignored below a place is a few branches of that tree.
type Ignored []*pathTree

type pathTree struct {
	// ends says that a path ends here.
	ends bool
	next map[Step]*pathTree
}

// NewIgnored collects paths. An empty one names nothing.
func NewIgnored(paths [][]Step) Ignored {
	root := &pathTree{}
	for _, path := range paths {
		node := root
		for _, step := range path {
			if node.next == nil {
				node.next = map[Step]*pathTree{}
			}
			if node.next[step] == nil {
				node.next[step] = &pathTree{}
			}
			node = node.next[step]
		}
		node.ends = node != root
	}
	if root.next == nil {
		return nil
	}
	return Ignored{root}
}

// under returns the rest of each path that starts with the step, or with a wildcard.
func (paths Ignored) under(step Step) Ignored {
	var rest Ignored
	for _, node := range paths {
		if named := node.next[step]; named != nil {
			rest = append(rest, named)
		}
		if wild := node.next[Wildcard]; wild != nil && step != Wildcard {
			rest = append(rest, wild)
		}
	}
	return rest
}

// whole reports whether a path ends here, so that the whole value is ignored.
func (paths Ignored) whole() bool {
	return slices.ContainsFunc(paths, func(node *pathTree) bool { return node.ends })
}

// everything reports whether the lone path "*" is among the paths.
func (paths Ignored) everything() bool { return paths.under(Wildcard).whole() }
