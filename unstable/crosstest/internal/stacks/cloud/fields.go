package cloud

import (
	"slices"
	"strings"

	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"
)

// Fields are what a user sets on an object. An empty one is unset.
type Fields struct {
	// A change of Name, Zone or Parent replaces the object. The object whose ID or ARN is in Parent is in use.
	Name, Zone, Parent string
	// The other texts are updated in place. Revision and Owner are the entries "rev" and "owner" of the map "tags".
	Note, Peer, Revision, Owner string
	// Blocks holds the blocks of all three names.
	Blocks []Block
}

// The names of blocks. Origin is single, Link makes a list and Rule makes a set.
const (
	Origin = "origin"
	Link   = "link"
	Rule   = "rule"
)

// Block is a nested block. Its Parent and Peer are like those of Fields, and its Label is updated in place.
type Block struct{ Name, Label, Parent, Peer string }

// Via may stand before the value in a Parent, so that a reference can be a part of a longer text.
const Via = "via:"

// Clone returns a copy that shares nothing.
func (f Fields) Clone() Fields {
	f.Blocks = slices.Clone(f.Blocks)
	return f
}

// Links points to each field that may refer to another object.
func (f *Fields) Links() []*string { return append(f.parents(), f.peers()...) }

func (f *Fields) parents() []*string {
	parents := []*string{&f.Parent}
	for i := range f.Blocks {
		parents = append(parents, &f.Blocks[i].Parent)
	}
	return parents
}

func (f *Fields) peers() []*string {
	peers := []*string{&f.Peer, &f.Owner}
	for i := range f.Blocks {
		peers = append(peers, &f.Blocks[i].Peer)
	}
	return peers
}

// Named returns the blocks of one name.
func (f Fields) Named(name string) []Block {
	return slices.DeleteFunc(slices.Clone(f.Blocks), func(b Block) bool { return b.Name != name })
}

func (f Fields) key() string { return strings.TrimPrefix(f.Parent+"/"+f.Name, "/") }

// attributes is an object as JSON has it, and as the SDK reads and writes it.
type attributes = map[string]any

// ARN returns the output "arn" of the object with that ID.
func ARN(id string) string { return "arn:" + id }

func orNull(text string) any {
	if text == "" {
		return nil
	}
	return text
}

// attributes gives the whole state of an object but for its ID.
func (t Type) attributes(id string, f Fields) attributes {
	state := attributes{
		"arn": ARN(id), t.NameAttribute(): f.Name, "zone": orNull(f.Zone), "parent": orNull(f.Parent),
		t.NoteAttribute(): orNull(f.Note), "peer": orNull(f.Peer), "tags": nil,
	}
	tags := attributes{}
	for key, value := range map[string]string{"rev": f.Revision, "owner": f.Owner} {
		if value != "" {
			tags[key], state["tags"] = value, tags
		}
	}
	for _, name := range []string{Origin, Link, Rule} {
		blocks := []any{}
		for _, b := range f.Named(name) {
			blocks = append(blocks, attributes{"label": b.Label, "parent": orNull(b.Parent), "peer": orNull(b.Peer)})
		}
		state[name] = blocks
	}
	if origins := state[Origin].([]any); t.Library != SDKv2 {
		if state[Origin] = nil; len(origins) > 0 {
			state[Origin] = origins[0]
		}
	}
	return state
}

// fields is the reverse of attributes. get returns a top-level attribute.
func (t Type) fields(get func(name string) any) Fields {
	tags, _ := get("tags").(attributes)
	f := Fields{
		Name: text(get(t.NameAttribute())), Zone: text(get("zone")), Parent: text(get("parent")),
		Note: text(get(t.NoteAttribute())), Peer: text(get("peer")), Revision: text(tags["rev"]), Owner: text(tags["owner"]),
	}
	for _, name := range []string{Origin, Link, Rule} {
		for _, item := range items(get(name)) {
			// The SDK may leave an empty element in a set that has changed.
			if b, _ := item.(attributes); text(b["label"]) != "" {
				f.Blocks = append(f.Blocks, Block{name, text(b["label"]), text(b["parent"]), text(b["peer"])})
			}
		}
	}
	return f
}

func text(v any) string {
	s, _ := v.(string)
	return s
}

func items(v any) []any {
	switch v := v.(type) {
	case *schema.Set:
		return v.List()
	case []any:
		return v
	}
	return []any{v}
}
