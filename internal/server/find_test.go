package server_test

import (
	"context"
	"fmt"
	"strings"
	"testing"

	"github.com/hashicorp/terraform-plugin-framework/list"
	"github.com/hashicorp/terraform-plugin-framework/path"
	fwresource "github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/resource/identityschema"
	fwschema "github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-sdk/v2/diag"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"
	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"
	"github.com/stretchr/testify/require"

	"github.com/trestle-iac/trestle/internal/testing/enginetest"
	"github.com/trestle-iac/trestle/pkg/tfbridge/info"
	"github.com/trestle-iac/trestle/pkg/tfshim/framework"
)

// get looks a resource up as the engine does, which sends the state as both the inputs and the outputs.
func get(r *enginetest.Resource, id, state string) error {
	r.ID, r.Inputs, r.Outputs = id, enginetest.Properties(r.T, state), enginetest.Properties(r.T, state)
	return r.Read()
}

func TestALookUpReadsFromTheStateThatItIsGiven(t *testing.T) {
	eachForBoth(t, map[string]string{
		"a property":     "{note: north}",
		"the ID as well": "{id: x, note: north}",
		"an output":      "{arn: y, note: north}",
		"a block":        "{note: north, rules: [{port: 1}], login: {zone: z}}",
		"a secret":       "{note: north, name: !secret hunter2}",
	}, func(t *testing.T, c *cloud, p *info.Provider, state string) {
		c.remote = "{size: 3}"
		trials := countTrials(p)
		r := declare(t, p)
		require.NoError(t, get(r, "x", state))
		require.Equal(t, []string{`"x"`, `"north"`}, []string{c.member(c.prior, "id"), c.member(c.prior, "note")})
		require.Equal(t, []string{"x", "north", "3"}, []string{r.ID, r.Output("note"), r.Output("size")})
		require.Zero(t, trials.plans+trials.validations)
		r.RequireHidden("hunter2")

		require.NoError(t, r.Read(), "a refresh")
		require.Equal(t, `"north"`, c.member(c.prior, "note"))
	})
}

func TestALookUpKeepsWhatTheImporterFinds(t *testing.T) {
	c := newCloud(t)
	thing := c.sdkResource(sdkThing())
	thing.Importer.StateContext = func(_ context.Context, d *schema.ResourceData, _ any) ([]*schema.ResourceData, error) {
		name, id, _ := strings.Cut(d.Id(), "/")
		d.SetId(id)
		return []*schema.ResourceData{d}, d.Set("name", name)
	}
	r := declare(t, c.sdkProvider(thing))
	require.NoError(t, get(r, "a/x", "{id: a/x, note: north}"))
	require.Equal(t, []string{"x", "a", "north"}, []string{r.ID, r.Output("name"), r.Output("note")})
}

func TestALookUpWithBadOrUnknownState(t *testing.T) {
	forBoth(t, func(t *testing.T, c *cloud, p *info.Provider) {
		r := declare(t, p)
		require.ErrorContains(t, get(r, "x", "{size: big}"), "size: expected")
		require.ErrorContains(t, get(r, "x", "{noet: a}"), "noet: unknown property")
		require.ErrorContains(t, get(r, "missing ID", "{}"), "only stands in for an ID")
		require.NoError(t, get(r, "x", "{note: UNKNOWN}"))
		require.Equal(t, "x", r.ID)
		require.Empty(t, r.Outputs)
		require.Empty(t, c.calls)
	})
}

func TestALookUpByIDAloneMakesNoPlanWhereTheSchemaIsEnough(t *testing.T) {
	sdkFields, frameworkFields, remote := fields{}, attributes{}, []string{}
	for i := range 60 {
		name := fmt.Sprint("f", i)
		sdkFields[name], frameworkFields[name], remote = text(), optionalString, append(remote, name+": x")
	}
	c := newCloud(t)
	c.remote = "{" + strings.Join(remote, ", ") + "}"
	for _, p := range []*info.Provider{c.sdk(sdkFields), c.framework(withID(frameworkFields))} {
		trials := countTrials(p)
		r := declare(t, p)
		require.NoError(t, get(r, "x", "{}"))
		require.Equal(t, "x", r.Output("f59"))
		require.Zero(t, trials.plans)
	}
}

func TestALookUpWithoutAnImporter(t *testing.T) {
	build := func(c *cloud) *schema.Resource {
		thing := c.sdkResource(sdkThing())
		thing.Importer = nil
		return thing
	}
	forEachSDKAdapter(t, build, func(t *testing.T, c *cloud, p *info.Provider) {
		c.remote = "{arn: found}"
		r := declare(t, p)
		for _, state := range []string{"{}", "{name: a}"} {
			require.NoError(t, get(r, "x", state))
			require.Equal(t, []string{"x", "found"}, []string{r.ID, r.Output("arn")})
		}
		require.Equal(t, "a", r.Output("name"))
	})

	t.Run("a read that needs more than the ID", func(t *testing.T) {
		require.ErrorContains(t, get(declare(t, overProtocol(build(newCloud(t)))), "x", "{}"), "doesn't support import")
	})
}

func TestAnImporterThatReturnsSeveralObjects(t *testing.T) {
	each(t, map[string]struct{ asked, stored, others string }{
		"by its ID":         {"parent", "parent", `acme_thing "child", acme_thing "parent-rule"`},
		"by a longer ID":    {"north/parent-rule", "parent-rule", `acme_thing "child", acme_thing "parent"`},
		"by something else": {"alias", "child", `acme_thing "parent", acme_thing "parent-rule"`},
	}, func(t *testing.T, tc struct{ asked, stored, others string }) {
		build := func(c *cloud) *schema.Resource {
			thing := c.sdkResource(sdkThing())
			thing.Importer.StateContext = func(context.Context, *schema.ResourceData, any) (all []*schema.ResourceData, _ error) {
				for _, id := range []string{"child", "parent", "parent-rule"} {
					d := thing.Data(nil)
					d.SetId(id)
					d.SetType(thingName)
					all = append(all, d)
				}
				return all, nil
			}
			return thing
		}
		forEachSDKAdapter(t, build, func(t *testing.T, _ *cloud, p *info.Provider) {
			r := declare(t, p).Import(tc.asked)
			require.Equal(t, tc.stored, r.ID)
			requireWarning(t, r.Engine, "also returned "+tc.others+",")
		})
	})
}

// regional is a resource with no id, which can be imported only by its identity.
type regional struct{ remembering }

type regionalIdentity struct {
	Name   string  `tfsdk:"name"`
	Region *string `tfsdk:"region"`
}

func (regional) IdentitySchema(_ context.Context, _ fwresource.IdentitySchemaRequest, resp *fwresource.IdentitySchemaResponse) {
	resp.IdentitySchema.Attributes = map[string]identityschema.Attribute{
		"name": identityschema.StringAttribute{RequiredForImport: true}, "region": identityschema.StringAttribute{OptionalForImport: true},
	}
}

func (regional) ImportState(ctx context.Context, req fwresource.ImportStateRequest, resp *fwresource.ImportStateResponse) {
	if req.ID != "" {
		resp.Diagnostics.AddError("import by identity", "")
		return
	}
	var identity regionalIdentity
	resp.Diagnostics.Append(req.Identity.Get(ctx, &identity)...)
	resp.Diagnostics.Append(resp.State.Set(ctx, identity)...)
}

func (regional) List(ctx context.Context, req list.ListRequest, stream *list.ListResultsStream) {
	stream.Results = func(yield func(list.ListResult) bool) {
		for _, identity := range []regionalIdentity{{`a,"b"=é`, new("north")}, {"c", nil}} {
			result := req.NewListResult(ctx)
			result.Diagnostics.Append(result.Identity.Set(ctx, identity)...)
			result.Diagnostics.Append(result.Resource.SetAttribute(ctx, path.Root("name"), identity.Name)...)
			if !yield(result) {
				return
			}
		}
	}
}

type listingRegional struct{ acme }

func (p listingRegional) ListResources(context.Context) []func() list.ListResource {
	return []func() list.ListResource{func() list.ListResource { return p.thing.(regional) }}
}

func declareRegional(t *testing.T) *enginetest.Resource {
	c := newCloud(t)
	thing := c.frameworkResource(fwschema.Schema{Attributes: attributes{"name": optionalString, "region": optionalString}})
	return declare(t, bridged(framework.NewProvider(listingRegional{acme{c, regional{remembering{thing: thing}}}})))
}

func TestListedIDsImport(t *testing.T) {
	r, sent := declareRegional(t), &page{ctx: t.Context()}
	require.NoError(t, r.Server.List(&pulumirpc.ListRequest{Token: thingToken, Query: enginetest.Wire(t, enginetest.Properties(t, "{allNames: a}"))}, sent))
	require.Equal(t, []string{`{"name":"a,\"b\"=é","region":"north"}=`, `{"name":"c"}=`}, sent.words)
	for i, want := range []string{`{name: 'a,"b"=é', region: north}`, "{name: c}"} {
		id := strings.TrimSuffix(sent.words[i], "=")
		enginetest.RequireProperties(t, want, r.Import(id).Inputs)
		require.Empty(t, r.Refresh())
		require.Equal(t, id, r.ID)
	}
}

func TestAnIDThatIsNotQuiteAnIdentity(t *testing.T) {
	const refusal = "a JSON object with the attributes name, region: "
	for id, want := range map[string]string{
		`{"region": "north"}`:       refusal + "name is required",
		`{"name": "a", "zone": 1}`:  refusal + `unsupported attribute "zone"`,
		`{"name": ["a"]}`:           refusal,
		`{"name": "a"`:              refusal + "unexpected end",
		`{"name": "a"} {}`:          refusal + "invalid character",
		`{6B29FC40-CA47-1067-B31D}`: "import by identity",
	} {
		require.ErrorContains(t, get(declareRegional(t), id, "{}"), want, id)
	}
}

func TestImportOfAnSDKResourceByIdentity(t *testing.T) {
	build := func(c *cloud) *schema.Resource {
		thing := c.sdkResource(fields{"note": text()})
		thing.Importer.StateContext = schema.ImportStatePassthroughWithIdentity("name")
		thing.Identity = &schema.ResourceIdentity{SchemaFunc: func() fields {
			return fields{"name": {Type: schema.TypeString, RequiredForImport: true}, "shard": {Type: schema.TypeInt, OptionalForImport: true}}
		}}
		thing.ReadContext = func(_ context.Context, d *schema.ResourceData, _ any) diag.Diagnostics {
			identity, err := d.Identity()
			if err == nil {
				err = d.Set("note", fmt.Sprint("shard-", identity.Get("shard")))
			}
			return diag.FromErr(err)
		}
		return thing
	}
	forEachSDKAdapter(t, build, func(t *testing.T, _ *cloud, p *info.Provider) {
		r := declare(t, p).Import(` { "shard": 7, "name": "a" }`)
		require.Equal(t, []string{"a", "shard-7"}, []string{r.ID, r.Output("note")})
	})
}

func TestALookUpOfAResourceWithNoID(t *testing.T) {
	c := newCloud(t)
	c.remote = "{note: found}"
	r := declare(t, c.framework(fwschema.Schema{Attributes: attributes{"name": optionalString, "note": optionalString}}))
	require.NoError(t, get(r, "missing ID", "{name: a}"))
	require.Equal(t, []string{`"a"`, "null", "found"}, []string{c.member(c.prior, "name"), c.member(c.prior, "note"), r.Output("note")})
}
