//go:build linux

package bench

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"

	"github.com/hashicorp/terraform-plugin-framework/providerserver"
	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
	"github.com/hashicorp/terraform-plugin-mux/tf5to6server"
	"github.com/stretchr/testify/require"
	"github.com/zclconf/go-cty/cty"
	ctyjson "github.com/zclconf/go-cty/cty/json"
	"github.com/zclconf/go-cty/cty/msgpack"

	"github.com/trestle-iac/trestle/test/bench/provider"
)

// floor calls the provider in this process as Terraform would, with requests that are encoded beforehand. It uses
// nothing of Trestle's, so no call that Trestle adds can raise it.
type floor struct {
	ctx    context.Context
	server tfprotov6.ProviderServer

	validate       *tfprotov6.ValidateResourceConfigRequest
	upgrade        *tfprotov6.UpgradeResourceStateRequest
	read           *tfprotov6.ReadResourceRequest
	create, update change
}

type change struct {
	plan  *tfprotov6.PlanResourceChangeRequest
	apply *tfprotov6.ApplyResourceChangeRequest
}

// newFloor creates the resource from its old inputs, and prepares the requests that take it to the new ones.
func (s *session) newFloor(r subject, changed bool, olds, news object) *floor {
	f := &floor{ctx: s.Context(), server: providerserver.NewProtocol6(provider.Framework())()}
	if r != frameworkSet {
		var err error
		f.server, err = tf5to6server.UpgradeServer(f.ctx, provider.SDK().GRPCProvider)
		require.NoError(s, err)
	}
	schemas, err := f.server.GetProviderSchema(f.ctx, &tfprotov6.GetProviderSchemaRequest{})
	require.NoError(s, err)
	typeJSON, err := json.Marshal(schemas.ResourceSchemas[r.name].ValueType())
	require.NoError(s, err)
	ty, err := ctyjson.UnmarshalType(typeJSON)
	require.NoError(s, err)

	encode := func(v cty.Value) *tfprotov6.DynamicValue {
		data, err := msgpack.Marshal(v, ty)
		require.NoError(s, err)
		return &tfprotov6.DynamicValue{MsgPack: data}
	}
	decode := func(encoded *tfprotov6.DynamicValue) cty.Value {
		v, err := msgpack.Unmarshal(encoded.MsgPack, ty)
		require.NoError(s, err)
		return v
	}
	prepare := func(prior, proposed, config *tfprotov6.DynamicValue) change {
		plan := &tfprotov6.PlanResourceChangeRequest{TypeName: r.name, PriorState: prior, ProposedNewState: proposed, Config: config}
		planned, err := f.server.PlanResourceChange(f.ctx, plan)
		require.NoError(s, err)
		require.NoError(s, problems(planned.Diagnostics))
		return change{plan, &tfprotov6.ApplyResourceChangeRequest{
			TypeName: r.name, PriorState: prior, PlannedState: planned.PlannedState, Config: config, PlannedPrivate: planned.PlannedPrivate,
		}}
	}

	oldConfig := encode(terraformValue(ty, olds))
	f.create = prepare(encode(cty.NullVal(ty)), oldConfig, oldConfig)
	created, err := f.server.ApplyResourceChange(f.ctx, f.create.apply)
	require.NoError(s, err)
	require.NoError(s, problems(created.Diagnostics))
	state := decode(created.NewState)
	stateJSON, err := ctyjson.Marshal(state, ty)
	require.NoError(s, err)

	// The id is the only computed attribute, so the proposed state is the config with it.
	proposed := maps.Clone(news)
	proposed["id"] = state.GetAttr("id").AsString()
	config := encode(terraformValue(ty, news))
	f.validate = &tfprotov6.ValidateResourceConfigRequest{TypeName: r.name, Config: config}
	f.upgrade = &tfprotov6.UpgradeResourceStateRequest{TypeName: r.name, RawState: &tfprotov6.RawState{JSON: stateJSON}}
	f.read = &tfprotov6.ReadResourceRequest{TypeName: r.name, CurrentState: created.NewState, Private: created.Private}
	f.update = prepare(created.NewState, encode(terraformValue(ty, proposed)), config)
	require.Equal(s, changed, !decode(f.update.apply.PlannedState).RawEquals(state), "whether the provider plans a change")
	return f
}

// terraformValue converts inputs. Absent blocks are empty, and one object stands for a list of one block.
func terraformValue(ty cty.Type, input any) cty.Value {
	switch {
	case ty.IsCollectionType():
		items, _ := input.(list)
		if single, ok := input.(object); ok {
			items = list{single}
		}
		elements := make([]cty.Value, len(items))
		for i, item := range items {
			elements[i] = terraformValue(ty.ElementType(), item)
		}
		switch {
		case len(items) > 0 && ty.IsSetType():
			return cty.SetVal(elements)
		case len(items) > 0:
			return cty.ListVal(elements)
		case !ty.ElementType().IsObjectType():
			return cty.NullVal(ty)
		case ty.IsSetType():
			return cty.SetValEmpty(ty.ElementType())
		default:
			return cty.ListValEmpty(ty.ElementType())
		}
	case input == nil:
		return cty.NullVal(ty)
	case ty.IsObjectType():
		members := map[string]cty.Value{}
		for name, memberType := range ty.AttributeTypes() {
			members[name] = terraformValue(memberType, input.(object)[name])
		}
		return cty.ObjectVal(members)
	case ty == cty.Number:
		return cty.NumberIntVal(int64(input.(int)))
	default:
		return cty.StringVal(input.(string))
	}
}

func problems(diagnostics []*tfprotov6.Diagnostic) (err error) {
	for _, d := range diagnostics {
		err = errors.Join(err, fmt.Errorf("%s: %s", d.Summary, d.Detail))
	}
	return err
}

func (f *floor) CheckAndDiff() error {
	response, err := f.server.ValidateResourceConfig(f.ctx, f.validate)
	if err != nil {
		return err
	}
	return errors.Join(problems(response.Diagnostics), f.upgradeState(), f.plan(f.update))
}

func (f *floor) Create() error { return errors.Join(f.plan(f.create), f.apply(f.create)) }
func (f *floor) Update() error {
	return errors.Join(f.upgradeState(), f.plan(f.update), f.apply(f.update))
}

func (f *floor) Read() error {
	response, err := f.server.ReadResource(f.ctx, f.read)
	if err != nil {
		return err
	}
	return errors.Join(problems(response.Diagnostics), f.upgradeState())
}

func (f *floor) upgradeState() error {
	response, err := f.server.UpgradeResourceState(f.ctx, f.upgrade)
	if err != nil {
		return err
	}
	return problems(response.Diagnostics)
}

func (f *floor) plan(c change) error {
	response, err := f.server.PlanResourceChange(f.ctx, c.plan)
	if err != nil {
		return err
	}
	return problems(response.Diagnostics)
}

func (f *floor) apply(c change) error {
	response, err := f.server.ApplyResourceChange(f.ctx, c.apply)
	if err != nil {
		return err
	}
	return problems(response.Diagnostics)
}
