package server_test

import (
	"context"
	"fmt"
	"testing"

	"github.com/hashicorp/terraform-plugin-framework/path"
	fwresource "github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/resource/identityschema"
	fwschema "github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/int64planmodifier"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/planmodifier"
	"github.com/stretchr/testify/require"
)

func TestUnusualIDs(t *testing.T) {
	secretID := stableString
	secretID.Sensitive = true
	type unusual struct {
		attribute        fwschema.Attribute
		inputs, assigned string
		// id is Pulumi's, output is "thingId", and returned is what the provider gets back.
		id, output, returned string
	}
	each(t, map[string]unusual{
		"missing": {nil, "", "{}", "missing ID", "<absent>", ""},
		"numeric": {
			fwschema.Int64Attribute{Computed: true, PlanModifiers: []planmodifier.Int64{int64planmodifier.UseStateForUnknown()}},
			"", "{id: 12345678901}", "12345678901", "12345678901", "12345678901",
		},
		"an input":  {fwschema.StringAttribute{Required: true}, "thingId: mine, ", "{}", "mine", "mine", `"mine"`},
		"sensitive": {secretID, "", "{id: hunter2}", "secret ID", "!secret hunter2", `"hunter2"`},
	}, func(t *testing.T, tc unusual) {
		c, members := newCloud(t), attributes{"note": optionalString}
		if c.assigned = tc.assigned; tc.attribute != nil {
			members["id"] = tc.attribute
		}
		p := c.framework(fwschema.Schema{Attributes: members})
		r := declare(t, p).Up("{" + tc.inputs + "note: a}").Up("{" + tc.inputs + "note: b}")
		require.Empty(t, r.Refresh())
		require.Equal(t, []string{tc.id, tc.output}, []string{r.ID, r.Output("thingId")})
		r.RequireHidden("hunter2")
		require.NoError(t, r.Destroy())
		require.Equal(t, tc.returned, c.member(c.prior, "id"))

		c.remote = tc.assigned
		r.Import("mine")
		require.Equal(t, tc.output, r.Output("thingId"))
		r.RequireHidden("hunter2")
		note := r.Output("note")
		require.Empty(t, r.Refresh())
		require.Equal(t, note, r.Output("note"))
	})
}

// remembering is a Framework resource that keeps its name in its identity and in its private state.
type remembering struct {
	thing
	version int64
	seen    *string
}

func (r remembering) IdentitySchema(_ context.Context, _ fwresource.IdentitySchemaRequest, resp *fwresource.IdentitySchemaResponse) {
	resp.IdentitySchema = identityschema.Schema{Version: r.version, Attributes: map[string]identityschema.Attribute{
		"key": identityschema.StringAttribute{RequiredForImport: true},
	}}
}

func (r remembering) UpgradeIdentity(context.Context) map[int64]fwresource.IdentityUpgrader {
	return map[int64]fwresource.IdentityUpgrader{0: {
		IdentityUpgrader: func(ctx context.Context, req fwresource.UpgradeIdentityRequest, resp *fwresource.UpgradeIdentityResponse) {
			resp.Diagnostics.Append(resp.Identity.Set(ctx, struct {
				Key string `tfsdk:"key"`
			}{"was " + string(req.RawIdentity.JSON)})...)
		},
	}}
}

func (r remembering) Create(ctx context.Context, req fwresource.CreateRequest, resp *fwresource.CreateResponse) {
	r.thing.Create(ctx, req, resp)
	var name string
	resp.Diagnostics.Append(req.Plan.GetAttribute(ctx, path.Root("name"), &name)...)
	resp.Diagnostics.Append(resp.Identity.SetAttribute(ctx, path.Root("key"), name)...)
	resp.Diagnostics.Append(resp.Private.SetKey(ctx, "etag", fmt.Appendf(nil, "%q", name))...)
}

func (r remembering) Delete(ctx context.Context, req fwresource.DeleteRequest, resp *fwresource.DeleteResponse) {
	var key string
	resp.Diagnostics.Append(req.Identity.GetAttribute(ctx, path.Root("key"), &key)...)
	etag, diagnostics := req.Private.GetKey(ctx, "etag")
	resp.Diagnostics.Append(diagnostics...)
	*r.seen = key + " " + string(etag)
}

func TestIdentityAndPrivateStateGoBackToTheProvider(t *testing.T) {
	c, seen := newCloud(t), ""
	resource := remembering{c.frameworkResource(frameworkThing()), 0, &seen}
	r := declare(t, c.frameworkProvider(resource)).Up("{name: !secret hunter2}").Up("{name: !secret hunter2, note: a}")
	require.Empty(t, r.Refresh())
	r.RequireHidden("hunter2")
	require.True(t, r.Outputs["__meta"].IsSecret(), "private state that holds a secret")
	require.NoError(t, under(t, r, c.frameworkProvider(resource)).Destroy())
	require.Equal(t, `hunter2 "hunter2"`, seen)

	newer := resource
	newer.version = 1
	upgraded := under(t, r, c.frameworkProvider(newer))
	require.NoError(t, upgraded.Read())
	require.ErrorContains(t, under(t, upgraded, c.frameworkProvider(resource)).Read(), "identity version 1, but this provider knows only up to 0")
	require.NoError(t, upgraded.Destroy())
	require.Equal(t, `was {"key":"hunter2"} "hunter2"`, seen)
}
