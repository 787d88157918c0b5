// Package stacks generates stacks of several resources, takes each through the same steps under OpenTofu and under
// Pulumi's own engine, and compares the clouds that they leave. The engine is linked in, so nothing public may import
// this package.
package stacks

import (
	"regexp"
	"slices"
	"strings"

	"github.com/trestle-iac/trestle/unstable/crosstest/internal/stacks/cloud"
)

// Stack is the life of a few resources.
type Stack struct {
	// terraformOrder makes the whole package delete before it creates.
	terraformOrder bool
	// viaProtocol shows Trestle the provider as it sees a binary. Otherwise the provider is linked.
	viaProtocol bool
	autonaming  bool
	steps       []step
}

// step is one `pulumi up`, or `pulumi destroy` if its program is empty. A refresh comes first if a resource drifts.
type step []declaration

// declaration is a resource in the program of a step. It may refer to those before it.
type declaration struct {
	// label stays for the resource's whole life. It begins the resource's address and the object's name.
	label string
	// renamed gives the resource another address. That, or another type, is written as an alias and a moved block.
	renamed bool
	cloud.Type
	// The links among the fields hold references such as ${alpha.id}.
	cloud.Fields
	// external says that the object was there before the stack, which only looks it up.
	external bool

	deleteBeforeReplace bool
	// replaceOnChanges is nil, or one of triggers.
	replaceOnChanges *trigger
	event            event
}

// event is what happens to a resource in one step, apart from the edits to its program.
type event string

const (
	replaceFlag event = "--replace"
	taint       event = "taint"
	drift       event = "drift"
	vanish      event = "vanish"
)

// forcesReplacement reports whether the engine replaces the resource without calling Diff.
func (e event) forcesReplacement() bool { return e == replaceFlag || e == taint }

// trigger is an entry of replaceOnChanges. OpenTofu gets -replace when the value at that path changes.
type trigger struct {
	path  func(cloud.Type) string
	value func(cloud.Fields) string
}

var triggers = []*trigger{
	{cloud.Type.NoteAttribute, func(f cloud.Fields) string { return f.Note }},
	{func(cloud.Type) string { return "tags.rev" }, func(f cloud.Fields) string { return f.Revision }},
	{func(cloud.Type) string { return "origin.label" }, func(f cloud.Fields) string {
		for _, origin := range f.Named(cloud.Origin) {
			return origin.Label
		}
		return ""
	}},
}

// reference matches a reference to the output "id", "arn" or "name" of the resource with a label.
var reference = regexp.MustCompile(`\$\{(\w+)\.(\w+)\}`)

// labelIn returns the label that begins an address or an object's name.
func labelIn(name string) string {
	label, _, _ := strings.Cut(name, "-")
	return label
}

func (d declaration) address() string {
	if d.renamed {
		return d.label + "-renamed"
	}
	return d.label
}

// parents returns the labels of the resources that this one refers to.
func (d declaration) parents() []string {
	var labels []string
	for _, link := range d.Links() {
		if match := reference.FindStringSubmatch(*link); match != nil {
			labels = append(labels, match[1])
		}
	}
	return labels
}

func (s step) find(label string) *declaration {
	if i := slices.IndexFunc(s, func(d declaration) bool { return d.label == label }); i >= 0 {
		return &s[i]
	}
	return nil
}

func (s step) clone() step {
	s = slices.Clone(s)
	for i := range s {
		s[i].Fields = s[i].Clone()
	}
	return s
}

// without returns a copy that lacks a resource and the references to it.
func (s step) without(label string) step {
	s = slices.DeleteFunc(s.clone(), func(d declaration) bool { return d.label == label })
	for i := range s {
		for _, link := range s[i].Links() {
			if strings.Contains(*link, "${"+label+".") {
				*link = ""
			}
		}
	}
	return s
}

// movedFrom returns the resource's declaration in the step before, if it had another address or type there.
func (d declaration) movedFrom(before step) *declaration {
	if old := before.find(d.label); old != nil && (old.renamed != d.renamed || old.Type != d.Type) {
		return old
	}
	return nil
}

// before returns the program of the step before step n.
func (s Stack) before(n int) step {
	if n == 0 {
		return nil
	}
	return s.steps[n-1]
}

// features names what step n asks for, once for each resource that does.
func (s Stack) features(n int) (names []string) {
	for _, d := range s.steps[n] {
		old := s.before(n).find(d.label)
		inBlock := declaration{Fields: cloud.Fields{Blocks: d.Blocks}}
		for name, has := range map[string]bool{
			string(d.event):    old != nil && d.event != "",
			"get":              d.external,
			"alias":            old != nil && old.renamed != d.renamed,
			"move":             old != nil && old.Type != d.Type,
			"replaceOnChanges": old != nil && d.replaceOnChanges != nil && d.replaceOnChanges.value(old.Fields) != d.replaceOnChanges.value(d.Fields),
			"block-reference":  len(inBlock.parents()) > 0,
			"top-reference":    len(d.parents()) > len(inBlock.parents()),
		} {
			if has {
				names = append(names, name)
			}
		}
	}
	return names
}

// prepare makes the changes that come before step n and are not the stack's doing. Each name gets the prefix.
// It reports whether a refresh is due.
func (s Stack) prepare(n int, c *cloud.Cloud, prefix string) (refresh bool, err error) {
	for _, d := range s.steps[n] {
		old := s.before(n).find(d.label)
		switch {
		case old == nil && d.external:
			if _, err := c.Create(d.Kind, cloud.Fields{Name: prefix + d.Name, Zone: d.Zone}); err != nil {
				return false, err
			}
		case old != nil && d.event == drift:
			c.SetNote(prefix+old.Name, "drifted")
			refresh = true
		case old != nil && d.event == vanish:
			c.Vanish(prefix + old.Name)
			refresh = true
		}
	}
	return refresh, nil
}
