package client

import (
	"cmp"
	"context"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/msgpack"

	"github.com/trestle-iac/trestle/internal/shape"
	"github.com/trestle-iac/trestle/internal/terraform/values"
	"github.com/trestle-iac/trestle/pkg/tfshim"
)

// Import returns the stub from which an existing object can be read. The ID is the provider's import ID, or an
// identity as IdentityID spells it. Any further objects that the importer returns are named in a warning.
func (c Client) Import(ctx context.Context, id string) (Object, error) {
	identity, err := c.parseIdentity(id)
	if err != nil {
		return Object{}, err
	}
	request := &tfprotov6.ImportResourceStateRequest{
		TypeName: c.Entity.TerraformName, ID: id, ClientCapabilities: &tfprotov6.ImportResourceStateClientCapabilities{},
	}
	if !identity.IsNull() {
		request.ID = ""
		if request.Identity, err = encodeIdentity(identity); err != nil {
			return Object{}, err
		}
	}
	response, err := call(ctx, c.Server.ImportResourceState, request)
	if err != nil {
		return Object{}, err
	}
	if err := c.report(response.Diagnostics); err != nil {
		return Object{}, err
	}

	returned := slices.DeleteFunc(response.ImportedResources, func(r *tfprotov6.ImportedResource) bool { return r == nil })
	var stubs []stub
	for _, imported := range returned {
		if len(returned) == 1 || imported.TypeName == c.Entity.TerraformName {
			value, err := decode(c.Entity.Root, imported.State)
			if err != nil {
				return Object{}, err
			}
			stubs = append(stubs, stub{Object{Value: value, Private: imported.Private, Identity: imported.Identity}, imported})
		}
	}
	if len(stubs) == 0 {
		return c.Absent(), nil
	}
	// Of equals, the first is taken: by the SDK's convention, that is the one that was asked for.
	wanted := slices.MaxFunc(stubs, func(a, b stub) int {
		return cmp.Compare(c.likeness(a.Object, id, identity), c.likeness(b.Object, id, identity))
	})
	c.warnOfOthers(slices.DeleteFunc(returned, func(r *tfprotov6.ImportedResource) bool { return r == wanted.source }))
	return wanted.Object, nil
}

// stub is an importer's result, decoded.
type stub struct {
	Object
	source *tfprotov6.ImportedResource
}

// likeness measures how much of an import ID a stub accounts for. An importer may take its stub's ID out of a longer
// one, such as "realm/name".
func (c Client) likeness(stub Object, id string, identity cty.Value) int {
	if own, err := c.Identity(stub); err == nil && !own.IsNull() && !identity.IsNull() {
		same := true
		for name, asked := range identity.AsValueMap() {
			same = same && (asked.IsNull() || values.Equal(asked, own.GetAttr(name)))
		}
		if same {
			return len(id)
		}
	}
	if own := stringID(stub.Value); strings.Contains(id, own) {
		return len(own)
	}
	return 0
}

// stringID returns an object's "id", or "" if that is not a string.
func stringID(object cty.Value) string {
	if !values.Present(object) || !object.Type().HasAttribute("id") {
		return ""
	}
	if id := object.GetAttr("id"); values.Present(id) && id.Type() == cty.String {
		return id.AsString()
	}
	return ""
}

func (c Client) warnOfOthers(others []*tfprotov6.ImportedResource) {
	if len(others) == 0 {
		return
	}
	names := make([]string, len(others))
	for i, other := range others {
		names[i] = other.TypeName
		if id := c.visibleID(other); id != "" {
			names[i] += " " + strconv.Quote(id)
		}
	}
	c.Warn(shape.Problem{Cause: fmt.Sprintf("the provider's importer also returned %s, which this resource does not hold; "+
		"to manage those, import each as a resource of its own", strings.Join(names, ", "))})
}

// visibleID returns the ID of an importer's result of any type, or "" if it has none that may be shown.
func (c Client) visibleID(imported *tfprotov6.ImportedResource) string {
	provider, hasSchemas := c.Server.(tfshim.Provider)
	if !hasSchemas || imported.State == nil {
		return ""
	}
	schema, err := provider.Schema(tfshim.Resources, imported.TypeName)
	if err != nil || schema.Root.Fields["id"] == nil || schema.Root.Fields["id"].Sensitive {
		return ""
	}
	value, err := msgpack.Unmarshal(imported.State.MsgPack, schema.Root.Type())
	if err != nil {
		return ""
	}
	return stringID(value)
}

// noImporter matches what the SDK and the Framework say of a resource with no importer. The protocol has no flag for it.
var noImporter = regexp.MustCompile(`doesn't support import|Resource Import Not Implemented`)

// LacksImporter reports whether an error of Import says that the resource has no importer.
func LacksImporter(err error) bool { return err != nil && noImporter.MatchString(err.Error()) }

// GenerateConfig returns the config that the provider suggests for a state. It is null if the provider has no
// suggestion or fails to make one, since an import can do without.
func (c Client) GenerateConfig(ctx context.Context, state cty.Value) cty.Value {
	none := c.Absent().Value
	generator, ok := c.Server.(tfshim.ConfigGenerator)
	if !ok {
		return none
	}
	response, err := call(ctx, generator.GenerateResourceConfig, &tfprotov6.GenerateResourceConfigRequest{
		TypeName: c.Entity.TerraformName, State: encode(c.Entity.Root, state),
	})
	if err != nil || c.report(response.Diagnostics) != nil {
		return none
	}
	config, err := decode(c.Entity.Root, response.Config)
	if err != nil || !config.IsWhollyKnown() {
		return none
	}
	return config
}
