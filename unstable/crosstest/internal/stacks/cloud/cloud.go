// Package cloud is a cloud held in memory, and a Terraform provider for it. It has the rules that make the order of
// a replacement matter: names are unique, some creates overwrite, and an object that is in use cannot be deleted.
package cloud

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"sync"
)

// Object is one thing in the cloud.
type Object struct {
	Kind Kind
	ID   string
	Fields
	// Reset says that this is what remains of a deleted Setting.
	Reset bool
}

// resetNote is the note of a Setting that has been reset.
const resetNote = "suspended"

// Refusal is the cloud's answer to a create that meets a unique name, or to a delete of what is in use.
type Refusal struct {
	// Name is that of the object that could not be created or deleted.
	Name string
	// User is the name of the object that uses it. It is empty if a create was refused.
	User string
}

func (r Refusal) Error() string {
	if r.User == "" {
		return fmt.Sprintf("the name %s is taken", r.Name)
	}
	return fmt.Sprintf("%s is in use by %s", r.Name, r.User)
}

// Cloud is safe for concurrent use. The zero Cloud is empty.
type Cloud struct {
	mutex   sync.Mutex
	objects []*Object
	// created holds every object as it was created, oldest first, by name.
	created  map[string][]Object
	refusals []Refusal
	calls    []string
}

// Is reports whether a delete with that ID and those fields would take this object.
func (o Object) Is(kind Kind, id string, f Fields) bool {
	if kind.ReadsByID() {
		return o.Kind == kind && o.ID == id
	}
	return o.Kind == kind && o.key() == f.key()
}

// Answers reports whether a read with that ID and those fields finds this object.
func (o Object) Answers(kind Kind, id string, f Fields) bool {
	return o.Is(kind, id, f) && (kind != File || o.ID == id)
}

func (c *Cloud) find(matches func(Object) bool) *Object {
	for _, o := range c.objects {
		if matches(*o) {
			return o
		}
	}
	return nil
}

func (c *Cloud) refuse(r Refusal) error {
	c.refusals, c.calls = append(c.refusals, r), append(c.calls, "refused: "+r.Error())
	return r
}

// Create returns the ID of the new object.
func (c *Cloud) Create(kind Kind, f Fields) (string, error) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	if kind.HasUniqueName() && c.find(func(o Object) bool { return o.Kind == kind && o.Name == f.Name }) != nil {
		return "", c.refuse(Refusal{Name: f.Name})
	}
	created := Object{Kind: kind, ID: kind.ID(f, len(c.created[f.Name])+1), Fields: f.Clone()}
	c.objects = slices.DeleteFunc(c.objects, func(o *Object) bool { return kind.IsPut() && o.Is(kind, created.ID, f) })
	c.objects = append(c.objects, &created)
	if c.created == nil {
		c.created = map[string][]Object{}
	}
	c.created[f.Name] = append(c.created[f.Name], created)
	c.calls = append(c.calls, fmt.Sprintf("create %s as %s", f.Name, created.ID))
	return created.ID, nil
}

func (c *Cloud) read(kind Kind, id string, f Fields) (Fields, bool) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	if o := c.find(func(o Object) bool { return o.Answers(kind, id, f) }); o != nil {
		return o.Clone(), true
	}
	return Fields{}, false
}

func (c *Cloud) update(kind Kind, id string, f Fields) error {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	c.calls = append(c.calls, fmt.Sprintf("update %s by %s", f.Name, id))
	o := c.find(func(o Object) bool { return o.Answers(kind, id, f) })
	switch {
	case o == nil:
		return fmt.Errorf("there is no %s %s to update", kind, id)
	case o.key() != f.key() || o.Zone != f.Zone && !o.Reset:
		return fmt.Errorf("the name, zone and parent of %s cannot be updated", o.Name)
	}
	o.Fields, o.Reset = f.Clone(), false
	return nil
}

// delete succeeds if the object is gone already.
func (c *Cloud) delete(kind Kind, id string, f Fields) error {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	c.calls = append(c.calls, fmt.Sprintf("delete %s by %s", f.Name, id))
	o := c.find(func(o Object) bool { return o.Is(kind, id, f) })
	if o == nil {
		return nil
	}
	if user := c.userOf(o); user != nil {
		return c.refuse(Refusal{Name: o.Name, User: user.Name})
	}
	c.remove(o)
	return nil
}

func (c *Cloud) remove(o *Object) {
	if o.Kind == Setting {
		o.Fields, o.Reset = Fields{Name: o.Name, Parent: o.Parent, Zone: o.Zone, Note: resetNote}, true
		return
	}
	c.objects = slices.DeleteFunc(c.objects, func(other *Object) bool { return other == o })
}

func (c *Cloud) userOf(used *Object) *Object {
	if used.Kind.IsPut() {
		return nil
	}
	return c.find(func(o Object) bool {
		return !o.Reset && slices.ContainsFunc(o.parents(), func(parent *string) bool {
			named := strings.TrimPrefix(*parent, Via)
			return named == used.ID || named == ARN(used.ID)
		})
	})
}

// Lookup returns the object with that name. It prefers one that has not been reset.
func (c *Cloud) Lookup(name string) (Object, bool) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	if o := cmp.Or(c.named(name), c.find(func(o Object) bool { return o.Name == name })); o != nil {
		return *o, true
	}
	return Object{}, false
}

func (c *Cloud) named(name string) *Object {
	return c.find(func(o Object) bool { return o.Name == name && !o.Reset })
}

// SetNote changes the object with that name, as another client of the cloud would.
func (c *Cloud) SetNote(name, note string) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	if o := c.named(name); o != nil {
		o.Note = note
	}
}

// Vanish deletes the object with that name, as another client would, unless it is in use.
func (c *Cloud) Vanish(name string) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	if o := c.named(name); o != nil && c.userOf(o) == nil {
		c.remove(o)
	}
}

// TakeLog returns the writes and the refusals since it was last called.
func (c *Cloud) TakeLog() (calls []string, refusals []Refusal) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	calls, refusals, c.calls, c.refusals = c.calls, c.refusals, nil, nil
	return calls, refusals
}

// Objects returns everything in the cloud.
func (c *Cloud) Objects() []Object {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	objects := make([]Object, len(c.objects))
	for i, o := range c.objects {
		objects[i] = *o
	}
	return objects
}

// Contents describes the objects whose names have the prefix, in sorted lines and without that prefix. A random ID is
// written as the name that it was given to, so that two clouds can be compared.
func (c *Cloud) Contents(prefix string) []string {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	labels := c.labels(prefix)
	var lines []string
	for _, o := range c.objects {
		if strings.HasPrefix(o.Name, prefix) {
			lines = append(lines, o.describe(labels))
		}
	}
	slices.Sort(lines)
	return lines
}

func (c *Cloud) labels(prefix string) *strings.Replacer {
	var pairs []string
	if prefix != "" {
		pairs = []string{prefix, ""}
	}
	for name, created := range c.created {
		for i, o := range created {
			if short, ok := strings.CutPrefix(name, prefix); ok && o.Kind.hasRandomID() {
				label := "id(" + short + ")"
				if i < len(created)-1 && o.Kind != Attachment {
					label = "earlier-" + label
				}
				pairs = append(pairs, o.ID, label)
			}
		}
	}
	return strings.NewReplacer(pairs...)
}

func (o Object) describe(labels *strings.Replacer) string {
	settings := func(pairs ...string) string {
		var set []string
		for pair := range slices.Chunk(pairs, 2) {
			if pair[1] != "" {
				set = append(set, pair[0]+"="+labels.Replace(pair[1]))
			}
		}
		return strings.Join(set, " ")
	}
	if o.Reset {
		return "reset " + settings("setting", o.Name, "parent", o.Parent)
	}
	line := settings(string(o.Kind), o.Name, "zone", o.Zone, "parent", o.Parent, "note", o.Note, "peer", o.Peer,
		"rev", o.Revision, "owner", o.Owner)
	var ordered, unordered []string
	for _, b := range o.Blocks {
		described := fmt.Sprintf(" %s{%s}", b.Name, settings("label", b.Label, "parent", b.Parent, "peer", b.Peer))
		if b.Name == Rule {
			unordered = append(unordered, described)
		} else {
			ordered = append(ordered, described)
		}
	}
	slices.Sort(unordered)
	return line + strings.Join(ordered, "") + strings.Join(unordered, "")
}
