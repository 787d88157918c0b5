// Package sdkv2 adapts an SDKv2 provider in the spelling of Pulumi's bridge. `trestle port` puts it in the place of
// that bridge's pkg/tfshim/sdk-v2. New code uses pkg/tfshim/sdkv2, and ProviderInfo.TransformPlan.
package sdkv2

import (
	"context"
	"fmt"

	sdkcty "github.com/hashicorp/go-cty/cty"
	sdkmsgpack "github.com/hashicorp/go-cty/cty/msgpack"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"
	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/msgpack"

	"github.com/trestle-iac/trestle/internal/shape/legacy"
	"github.com/trestle-iac/trestle/pkg/tfshim"
	"github.com/trestle-iac/trestle/pkg/tfshim/sdkv2"
)

// Option changes a provider.
type Option struct{ edit PlanStateEditFunc }

// NewProvider adapts an SDKv2 provider.
func NewProvider(p *schema.Provider, options ...Option) tfshim.Provider {
	ported := &legacy.Ported{Meta: p.Meta, Field: func(category tfshim.Category, member, name string) (*tfshim.Field, bool) {
		owner := p.ResourcesMap[member]
		if category == tfshim.DataSources {
			owner = p.DataSourcesMap[member]
		}
		if owner == nil {
			return nil, false
		}
		if found := owner.SchemaMap()[name]; found != nil {
			return describe(name, found), true
		}
		return nil, true
	}}
	if len(options) > 0 {
		ported.EditPlan = planEditor(options).edit
	}
	return legacy.Port(sdkv2.NewProvider(p), ported)
}

// NewSchema describes a field, for ExtraConfig. It panics if the schema is not valid.
func NewSchema(s *schema.Schema) *tfshim.Field { return describe("the field", s) }

func describe(name string, s *schema.Schema) *tfshim.Field {
	described, err := sdkv2.NewProvider(&schema.Provider{Schema: map[string]*schema.Schema{name: s}}).ConfigSchema()
	if err != nil {
		panic(err)
	}
	return described.Root.Fields[name]
}

// PlanStateEditFunc returns the planned state to use in place of the provider's. It must have the same type.
type PlanStateEditFunc = func(context.Context, PlanStateEditRequest) (sdkcty.Value, error)

// PlanStateEditRequest is what a PlanStateEditFunc is given.
type PlanStateEditRequest struct {
	// TfToken is the resource's Terraform name.
	TfToken string
	// PlanState is the state that the provider has planned for a create or an update.
	PlanState sdkcty.Value
	// NewInputs and ProviderConfig have Pulumi's names, and no secret marks.
	NewInputs, ProviderConfig resource.PropertyMap
}

// WithPlanStateEdit edits the plans of the provider's resources.
func WithPlanStateEdit(edit PlanStateEditFunc) Option { return Option{edit} }

type planEditor []Option

// edit runs the edits, in order, on the SDK's fork of cty. The two meet in the wire format.
func (options planEditor) edit(ctx context.Context, name string, planned cty.Value, inputs, settings resource.PropertyMap) (cty.Value, error) {
	var sdkType sdkcty.Type
	typeJSON, err := planned.Type().MarshalJSON()
	if err == nil {
		err = sdkType.UnmarshalJSON(typeJSON)
	}
	if err != nil {
		return cty.NilVal, err
	}
	wire, err := msgpack.Marshal(planned, planned.Type())
	if err != nil {
		return cty.NilVal, err
	}
	request := PlanStateEditRequest{TfToken: name, NewInputs: inputs, ProviderConfig: settings}
	if request.PlanState, err = sdkmsgpack.Unmarshal(wire, sdkType); err != nil {
		return cty.NilVal, err
	}
	for _, option := range options {
		if request.PlanState, err = option.edit(ctx, request); err != nil {
			return cty.NilVal, err
		}
	}
	if request.PlanState.Type() == sdkcty.NilType || !request.PlanState.Type().Equals(sdkType) {
		return cty.NilVal, fmt.Errorf("the edited plan does not have the type of %s", name)
	}
	if wire, err = sdkmsgpack.Marshal(request.PlanState, sdkType); err != nil {
		return cty.NilVal, err
	}
	return msgpack.Unmarshal(wire, planned.Type())
}
