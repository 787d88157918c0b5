package server

import (
	"slices"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"github.com/zclconf/go-cty/cty"

	"github.com/trestle-iac/trestle/internal/pulumi/inputs"
	"github.com/trestle-iac/trestle/internal/pulumi/state"
	"github.com/trestle-iac/trestle/internal/shape"
	"github.com/trestle-iac/trestle/internal/terraform/lifecycle"
	"github.com/trestle-iac/trestle/internal/terraform/values"
	"github.com/trestle-iac/trestle/pkg/tfbridge/info"
)

// deletesFirst reports whether a replacement must delete the old object before it creates the new one. It must if the
// author or the user has asked, or if the two are known to be one object, or to collide.
func (o *operation) deletesFirst(c change, news resource.PropertyMap) bool {
	root, author := o.resource.Root, o.resource.Info
	if author.DeleteBeforeReplace || o.catalog.Info.ReplaceOrder == info.TerraformOrder {
		return true
	}
	// The successor gets new generated values, so only what the user has given can stay.
	generated := inputs.Generated(root, news)
	given := values.Record(root, func(i int) cty.Value {
		if slices.Contains(generated, root.Members[i]) {
			return cty.NullVal(root.Members[i].Type)
		}
		return values.Member(root, c.config, i)
	})
	if len(author.UniqueNameFields) > 0 {
		return o.keepsUniqueName(c, given, generated) || o.keepsIdentity(c, given)
	}
	return inputs.ChoseName(root, news) || o.keepsIdentity(c, given)
}

// keepsUniqueName reports whether the user has given one of the author's UniqueNameFields, and none of them changes.
func (o *operation) keepsUniqueName(c change, given cty.Value, generated []*shape.Shape) (keeps bool) {
	root, unique := o.resource.Root, o.resource.Info.UniqueNameFields
	for i, member := range root.Members {
		if !slices.Contains(unique, member.TerraformName) && !slices.Contains(unique, string(member.Name)) {
			continue
		}
		if slices.Contains(generated, member) || !values.Equal(values.Member(root, c.prior.Value, i), values.Member(root, c.planned.Value, i)) {
			return false
		}
		keeps = keeps || !values.Member(root, given, i).IsNull()
	}
	return keeps
}

// keepsIdentity reports whether what names an object is made of inputs that stay: the required parts of its identity,
// or its ID. An input that is part of the identity, such as a region, names another object when it changes.
func (o *operation) keepsIdentity(c change, given cty.Value) bool {
	root := o.resource.Root
	kept := lifecycle.Kept(root, given, c.prior.Value, c.planned.Value)
	identity, _ := o.provider.Identity(c.prior) // one that cannot be decoded is null
	required, requiredKept := 0, 0
	for name, part := range values.Entries(identity) {
		if root.TerraformMember(name) != nil && !part.IsNull() {
			if planned := c.planned.Value.GetAttr(name); values.Present(planned) && !values.Equal(c.prior.Value.GetAttr(name), planned) {
				return false
			}
		}
		if o.resource.Schema.Identity.Fields[name].Required {
			required++
			if part.Type().IsPrimitiveType() && lifecycle.MadeOf(textOf(part), kept) {
				requiredKept++
			}
		}
	}
	id := ownID(o.resource, c.prior.Value)
	return required > 0 && requiredKept == required || id != state.MissingID && lifecycle.MadeOf(id, kept)
}
