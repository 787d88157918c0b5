package shape

import (
	"strings"

	"github.com/pulumi/inflector"

	"github.com/trestle-iac/trestle/pkg/tfbridge/info"
	"github.com/trestle-iac/trestle/pkg/tfshim"
)

// propertyName gives the Pulumi name of a member of an object. A list or set that is not flattened is pluralised,
// unless a sibling already has that name.
func propertyName(member *Shape, siblings map[string]*tfshim.Field, overrides map[string]*info.Schema) string {
	if member.Info.Name != "" {
		return member.Info.Name
	}
	name := strings.TrimSuffix(member.TerraformName, ":")
	if member.IsSequence() && !member.Flat {
		plural := inflector.Pluralize(name)
		renamed := overrides[plural] != nil && overrides[plural].Name != "" && overrides[plural].Name != plural
		if siblings[plural] == nil || renamed {
			name = plural
		}
	}
	if name == "pulumi" {
		return "pulumiInfo" // Pulumi's schema reserves that name everywhere
	}
	return CamelCase(name)
}

// formerNames lists what a member may have been called before its MaxItems, or its type, changed.
func formerNames(terraformName string) [3]string {
	return [3]string{CamelCase(terraformName), CamelCase(inflector.Pluralize(terraformName)), terraformName}
}

// CamelCase turns a Terraform name into a Pulumi one. Leading underscores stay, trailing ones become one, and an
// inner run is dropped, raising the next character if it is a lower-case ASCII letter.
func CamelCase(name string) string {
	body := strings.TrimLeft(name, "_")
	if !strings.Contains(body, "_") {
		return name
	}
	out := append(make([]byte, 0, len(name)), name[:len(name)-len(body)]...)
	raise := false
	for _, c := range []byte(body) {
		switch {
		case c == '_':
		case raise && 'a' <= c && c <= 'z':
			out = append(out, c-'a'+'A')
		default:
			out = append(out, c)
		}
		raise = c == '_'
	}
	if raise {
		out = append(out, '_')
	}
	return string(out)
}

// SnakeCase guesses a Terraform name without a schema: each ASCII capital becomes an underscore and its lower case.
func SnakeCase(name string) string {
	out := make([]byte, 0, len(name)+4)
	for i, c := range []byte(name) {
		if 'A' <= c && c <= 'Z' {
			if i > 0 {
				out = append(out, '_')
			}
			c += 'a' - 'A'
		}
		out = append(out, c)
	}
	return string(out)
}
