package marshal

import (
	"slices"
	"strings"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"

	"github.com/trestle-iac/trestle/internal/shape"
	"github.com/trestle-iac/trestle/pkg/tfshim"
)

// outlinedMembers is the most members of an object that an outline names.
const outlinedMembers = 6

// outline shows how a field is written, as in [{name: <string>, port: <number>}], with the members of objects to a
// given depth. Required members come first.
func outline(s *shape.Shape, depth int) string {
	switch {
	case s.Flat:
		return outline(s.Elem, depth)
	case s.IsSequence():
		return "[" + outline(s.Elem, depth) + "]"
	case s.Kind == tfshim.Map:
		return "{<key>: " + outline(s.Elem, depth) + "}"
	case s.Kind == tfshim.Dynamic:
		return "<any>"
	case s.Info.Asset != nil && s.Info.Asset.IsArchive():
		return "<archive>"
	case s.Info.Asset != nil:
		return "<asset>"
	case s.IsPrimitive():
		return "<" + s.Type.FriendlyName() + ">"
	case depth == 0:
		return "{...}"
	}
	var required, optional []string
	for _, member := range s.Members {
		switch text := string(member.Name) + ": " + outline(member, depth-1); {
		case member.Hidden || member.Implied || !member.IsConfigurable():
		case member.Required:
			required = append(required, text)
		default:
			optional = append(optional, text)
		}
	}
	members := slices.Concat(required, optional)
	if len(members) > outlinedMembers {
		members = append(members[:outlinedMembers], "...")
	}
	return "{" + strings.Join(members, ", ") + "}"
}

// rightShape returns the clause that tells what to write in place of a value of the wrong type.
func rightShape(s *shape.Shape, got resource.PropertyValue) string {
	switch {
	case s.Kind == tfshim.Dynamic:
		return "; write a string, a finite number, a boolean, an array or an object"
	case !s.IsSequence() && len(Array(got)) == 1:
		return "; write it without the brackets, as " + wanted(s)
	case s.IsPrimitive():
		return ""
	}
	return "; write it as " + outline(s, 1)
}

// wanted says what a field takes.
func wanted(s *shape.Shape) string {
	if s.IsPrimitive() && s.Info.Asset == nil {
		return "a " + s.Type.FriendlyName()
	}
	return outline(s, 1)
}
