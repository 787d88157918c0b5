package stacks

import (
	"fmt"
	"strings"

	"github.com/trestle-iac/trestle/unstable/crosstest/internal/stacks/cloud"
)

// body writes the inside of the resource's block. Generated texts need no escapes.
func (d declaration) body() string {
	var text strings.Builder
	set := func(name, value string) {
		if value != "" {
			fmt.Fprintf(&text, "%s = \"%s\"\n", name, value)
		}
	}
	set(d.NameAttribute(), d.Name)
	set("zone", d.Zone)
	set("parent", d.Parent)
	set(d.NoteAttribute(), d.Note)
	set("peer", d.Peer)
	if d.Revision+d.Owner != "" {
		text.WriteString("tags = {\n")
		set("rev", d.Revision)
		set("owner", d.Owner)
		text.WriteString("}\n")
	}
	for _, b := range d.Blocks {
		if text.WriteString(b.Name); b.Name == cloud.Origin && d.Library != cloud.SDKv2 {
			text.WriteString(" =")
		}
		text.WriteString(" {\n")
		set("label", b.Label)
		set("parent", b.Parent)
		set("peer", b.Peer)
		text.WriteString("}\n")
	}
	return text.String()
}

func (d declaration) terraformAddress(prefix string) string {
	if d.external {
		return "data." + cloud.LookupType + "." + prefix + d.address()
	}
	return d.String() + "." + prefix + d.address()
}

// hcl writes the program for OpenTofu. Addresses and names get the prefix, so that many stacks can share a run.
func (s step) hcl(before step, prefix string) string {
	var text strings.Builder
	for _, d := range s {
		if d.Name = prefix + d.Name; d.external {
			fmt.Fprintf(&text, "data %q %q {\nname = %q\n}\n", cloud.LookupType, prefix+d.address(), d.Name)
			continue
		}
		body := reference.ReplaceAllStringFunc(d.body(), func(written string) string {
			match := reference.FindStringSubmatch(written)
			parent, output := s.find(match[1]), match[2]
			if output == "name" && !parent.external {
				output = parent.NameAttribute()
			}
			return "${" + parent.terraformAddress(prefix) + "." + output + "}"
		})
		fmt.Fprintf(&text, "resource %q %q {\n%s}\n", d.Type, prefix+d.address(), body)
		if old := d.movedFrom(before); old != nil {
			fmt.Fprintf(&text, "moved {\nfrom = %s\nto = %s\n}\n", old.terraformAddress(prefix), d.terraformAddress(prefix))
		}
	}
	return text.String()
}
