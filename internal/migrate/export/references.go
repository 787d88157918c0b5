package export

import (
	"slices"

	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/hashicorp/hcl/v2/hclwrite"
	"github.com/zclconf/go-cty/cty"

	"github.com/trestle-iac/trestle/internal/pulumi/marshal"
)

// identifying names the plain attributes that are looked for. Of two with one value, the later is taken.
var identifying = []string{"id", "name", "arn"}

// references finds the values of a resource that are attributes of those that it depends on.
type references struct {
	attributes map[text]attribute
	used       map[*object]bool
	// unreachable names the attributes that were found in a module, where the root module cannot refer to them.
	unreachable []string
}

// text is the value of an attribute. A reference must be as sensitive as the argument that it gives, or the paths
// that the state holds sensitive would not be those that Terraform finds.
type text struct {
	value       string
	isSensitive bool
}

type attribute struct {
	of   *object
	name string
}

// references indexes what identifies the object's dependencies, and the secrets that they generate.
func (o *object) references() *references {
	found := &references{attributes: map[text]attribute{}, used: map[*object]bool{}}
	for _, needed := range o.needs {
		if needed.shape == nil {
			continue
		}
		names := slices.Clone(identifying)
		// Of two secrets with one value, such as key_pem and key_pem_pkcs8, the first is the usual one.
		for _, member := range slices.Backward(needed.shape.Root.Members) {
			if member.Sensitive && member.Computed {
				names = append(names, member.TerraformName)
			}
		}
		for _, name := range names {
			member := needed.shape.Root.TerraformMember(name)
			if member == nil {
				continue
			}
			output, isSecret := marshal.Unwrap(needed.outputs[member.Name])
			if value, _ := output.V.(string); value != "" && isSecret == member.Sensitive {
				found.attributes[text{value, member.Sensitive}] = attribute{needed, name}
			}
		}
	}
	return found
}

// lookUp returns the reference that gives a value, or nil.
func (r *references) lookUp(v cty.Value, isSensitive bool) hclwrite.Tokens {
	if r == nil || v.IsNull() || v.Type() != cty.String {
		return nil
	}
	a, found := r.attributes[text{v.AsString(), isSensitive}]
	if !found {
		return nil
	}
	reference := a.of.Address.String() + "." + a.name
	if len(a.of.Address.Module) > 0 {
		r.unreachable = append(r.unreachable, reference)
		return nil
	}
	r.used[a.of] = true
	return hclwrite.TokensForIdentifier(reference)
}

// tokens returns the expression for a value that has no secret in it.
func (r *references) tokens(v cty.Value) hclwrite.Tokens {
	if reference := r.lookUp(v, false); reference != nil {
		return reference
	}
	switch t := v.Type(); {
	case v.IsNull() || t.IsPrimitiveType() || v.LengthInt() == 0:
		return hclwrite.TokensForValue(v)
	case t.IsMapType() || t.IsObjectType():
		var members []hclwrite.ObjectAttrTokens
		for key, member := range v.Elements() {
			name := hclwrite.TokensForValue(key)
			// An object that starts with a bare "for" is read as a loop.
			if text := key.AsString(); hclsyntax.ValidIdentifier(text) && text != "for" {
				name = hclwrite.TokensForIdentifier(text)
			}
			members = append(members, hclwrite.ObjectAttrTokens{Name: name, Value: r.tokens(member)})
		}
		return hclwrite.TokensForObject(members)
	}
	var elems []hclwrite.Tokens
	for _, elem := range v.Elements() {
		elems = append(elems, r.tokens(elem))
	}
	return hclwrite.TokensForTuple(elems)
}

// literal returns the expression for a value, with no reference in it.
func literal(v cty.Value) hclwrite.Tokens { return (*references)(nil).tokens(v) }
