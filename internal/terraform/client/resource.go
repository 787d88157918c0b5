package client

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
	"github.com/zclconf/go-cty/cty"

	"github.com/trestle-iac/trestle/internal/terraform/values"
	"github.com/trestle-iac/trestle/pkg/normalize"
)

// Object is a resource as the provider knows it. Its Value is null if there is no such object.
type Object struct {
	Value    cty.Value
	Private  []byte
	Identity *tfprotov6.ResourceIdentityData
}

// Stored is an object as a state file holds it, in the schema version that wrote it.
type Stored struct {
	Version  int64
	JSON     []byte
	Private  []byte
	Identity *StoredIdentity
}

// Plan is a provider's answer to a proposed change.
type Plan struct {
	Object
	RequiresReplace []cty.Path
	// Legacy says that the provider is built on SDKv2, whose plans and results Terraform does not check.
	Legacy bool
}

// Absent returns the object that a resource is before its creation and after its deletion.
func (c Client) Absent() Object { return Object{Value: cty.NullVal(c.Entity.Root.Type)} }

// ValidateResource validates a resource's config.
func (c Client) ValidateResource(ctx context.Context, config cty.Value) error {
	response, err := call(ctx, c.Server.ValidateResourceConfig, &tfprotov6.ValidateResourceConfigRequest{
		TypeName: c.Entity.TerraformName, Config: encode(c.Entity.Root, config),
		ClientCapabilities: &tfprotov6.ValidateResourceConfigClientCapabilities{WriteOnlyAttributesAllowed: true},
	})
	if err != nil {
		return err
	}
	return c.report(response.Diagnostics)
}

// Upgrade brings a stored object to the provider's current schema.
func (c Client) Upgrade(ctx context.Context, stored Stored) (Object, error) {
	response, err := call(ctx, c.Server.UpgradeResourceState, &tfprotov6.UpgradeResourceStateRequest{
		TypeName: c.Entity.TerraformName, Version: stored.Version, RawState: &tfprotov6.RawState{JSON: stored.JSON},
	})
	if err != nil {
		return Object{}, err
	}
	value, err := c.decodeState(response.UpgradedState, response.Diagnostics)
	if err == nil && value.IsNull() {
		err = errors.New("the provider returned no state")
	}
	if err != nil {
		return Object{}, fmt.Errorf("upgrading the state from schema version %d: %w", stored.Version, err)
	}
	identity, err := c.upgradeIdentity(ctx, stored.Identity)
	return Object{Value: value, Private: stored.Private, Identity: identity}, err
}

// decodeState decodes a state that is to be planned from. Its absent blocks are empty.
func (c Client) decodeState(encoded *tfprotov6.DynamicValue, diagnostics []*tfprotov6.Diagnostic) (cty.Value, error) {
	if err := c.report(diagnostics); err != nil {
		return cty.NilVal, err
	}
	value, err := decode(c.Entity.Root, encoded)
	return normalize.Blocks(c.Entity.Root.Field, value), err
}

// Read refreshes an object.
func (c Client) Read(ctx context.Context, prior Object) (Object, error) {
	response, err := call(ctx, c.Server.ReadResource, &tfprotov6.ReadResourceRequest{
		TypeName: c.Entity.TerraformName, CurrentState: encode(c.Entity.Root, prior.Value), Private: prior.Private,
		CurrentIdentity: prior.Identity, ClientCapabilities: &tfprotov6.ReadResourceClientCapabilities{},
	})
	if err != nil {
		return Object{}, err
	}
	value, err := c.decodeState(response.NewState, response.Diagnostics)
	if err == nil && !value.IsWhollyKnown() {
		// As in Terraform, an unknown value is stored as null.
		value = normalize.Blocks(c.Entity.Root.Field, values.SetsToLists(c.Entity.Root, cty.UnknownAsNull(value)))
	}
	return Object{Value: value, Private: response.Private, Identity: cmp.Or(response.NewIdentity, prior.Identity)}, err
}

// Plan asks the provider to plan a change. A null proposed value plans a delete.
func (c Client) Plan(ctx context.Context, prior Object, proposed, config cty.Value) (Plan, error) {
	root := c.Entity.Root
	request := &tfprotov6.PlanResourceChangeRequest{
		TypeName: c.Entity.TerraformName, PriorState: encode(root, prior.Value), ProposedNewState: encode(root, proposed),
		Config: encode(root, config), PriorPrivate: prior.Private, PriorIdentity: prior.Identity,
		ClientCapabilities: &tfprotov6.PlanResourceChangeClientCapabilities{},
	}
	response, err := call(ctx, c.Server.PlanResourceChange, request)
	if err != nil {
		return Plan{}, err
	}
	if err := c.report(response.Diagnostics); err != nil {
		return Plan{}, err
	}
	plan := Plan{
		Object: Object{Value: prior.Value, Private: response.PlannedPrivate, Identity: response.PlannedIdentity},
		Legacy: response.UnsafeToUseLegacyTypeSystem, //nolint:staticcheck // deprecated for providers; core must read it
	}
	for _, path := range response.RequiresReplace {
		plan.RequiresReplace = append(plan.RequiresReplace, ctyPath(path))
	}
	if response.PlannedState == nil || !bytes.Equal(response.PlannedState.MsgPack, request.PriorState.MsgPack) {
		plan.Value, err = decode(root, response.PlannedState)
	}
	return plan, err
}

// Apply carries out a plan. The object is what the provider returned, even with an error.
func (c Client) Apply(ctx context.Context, prior cty.Value, planned Object, config cty.Value) (result Object, legacy bool, err error) {
	// The provider has been told to stop, and would not know that this change is among those to be stopped.
	if ctx.Err() != nil {
		return c.Absent(), false, errors.New("the run was cancelled before this change began")
	}
	root := c.Entity.Root
	response, err := call(ctx, c.Server.ApplyResourceChange, &tfprotov6.ApplyResourceChangeRequest{
		TypeName: c.Entity.TerraformName, PriorState: encode(root, prior), PlannedState: encode(root, planned.Value),
		Config: encode(root, config), PlannedPrivate: planned.Private, PlannedIdentity: planned.Identity,
	})
	if err != nil {
		return c.Absent(), false, fmt.Errorf("%w\n\n%s", err, unknownOutcome(prior, planned.Value))
	}
	value, err := decode(root, response.NewState)
	result = Object{Value: value, Private: response.Private, Identity: response.NewIdentity}
	legacy = response.UnsafeToUseLegacyTypeSystem //nolint:staticcheck // as in Plan
	return result, legacy, errors.Join(c.report(response.Diagnostics), err)
}

// unknownOutcome says what to do when a provider has died or panicked in the middle of a change.
func unknownOutcome(prior, planned cty.Value) string {
	switch {
	case prior.IsNull():
		return "The provider did not finish the create, so the object may exist, though it is not in the stack. " +
			"Look for it before you run again. If it exists, delete it, or adopt it with the resource option `import`."
	case planned.IsNull():
		return "The provider did not finish the delete, so the object may be gone. Run `pulumi refresh` before you run again."
	}
	return "The provider did not finish the update, so the object may have changed. Run `pulumi refresh` before you run again."
}
