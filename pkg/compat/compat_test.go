// These tests use the hooks as published packages do, on the test provider.
package compat_test

import (
	"context"
	"errors"
	"testing"

	sdkcty "github.com/hashicorp/go-cty/cty"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"
	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"github.com/stretchr/testify/require"

	"github.com/trestle-iac/trestle/internal/gen/schemagen"
	"github.com/trestle-iac/trestle/internal/testing/enginetest"
	pf "github.com/trestle-iac/trestle/pkg/compat/pf/tfbridge"
	"github.com/trestle-iac/trestle/pkg/compat/sdkv2"
	"github.com/trestle-iac/trestle/pkg/compat/shim"
	"github.com/trestle-iac/trestle/pkg/tfbridge"
	"github.com/trestle-iac/trestle/pkg/tfshim"
	"github.com/trestle-iac/trestle/pkg/tfshim/protocol"
	"github.com/trestle-iac/trestle/testprovider"
	"github.com/trestle-iac/trestle/testprovider/frameworkprovider"
	"github.com/trestle-iac/trestle/testprovider/sdkprovider"
)

const (
	distribution, distributionToken = "testprovider_distribution", "testprovider:index/distribution:Distribution"
	worker, workerToken             = "testprovider_worker", "testprovider:index/worker:Worker"
)

type fields = map[string]*tfbridge.SchemaInfo

func muxed(t *testing.T, options ...sdkv2.Option) *tfbridge.ProviderInfo {
	t.Setenv("TESTPROVIDER_DIR", t.TempDir())
	p := testprovider.Info()
	p.P = pf.MuxShimWithDisjointgPF(t.Context(), sdkv2.NewProvider(sdkprovider.New(), options...), frameworkprovider.New())
	return &p
}

func TestReadingSchemas(t *testing.T) {
	resources := shim.Of(muxed(t).P).ResourcesMap()
	require.Equal(t, 3, resources.Len())
	require.Nil(t, resources.Get("testprovider_none"))

	sdk, framework := resources.Get(distribution).Schema(), resources.Get(worker).Schema()
	require.Equal(t, len(sdkprovider.New().ResourcesMap[distribution].Schema), sdk.Len())
	require.Nil(t, sdk.Get("id"))
	require.True(t, sdk.Get("name").Required() && sdk.Get("name").ForceNew() && sdk.Get("domain_name").Computed())
	require.Equal(t, []any{shim.TypeBool, true}, []any{sdk.Get("enabled").Type(), sdk.Get("enabled").Default()})
	require.Equal(t, shim.TypeString, sdk.Get("tags").Elem().(shim.Schema).Type())
	require.NotNil(t, sdk.Get("cache_rule").Elem().(shim.Resource).Schema().Get("path_pattern"))

	cpu := framework.Get("limits").Elem().(shim.Resource).Schema().Get("cpu_ms")
	require.Equal(t, []any{shim.TypeMap, shim.TypeInt, 50}, []any{framework.Get("limits").Type(), cpu.Type(), cpu.Default()})
}

func TestOnlyWhatIsAskedForIsBuilt(t *testing.T) {
	built := map[string]bool{}
	lazy := func(name string) *schema.Resource {
		return &schema.Resource{SchemaFunc: func() map[string]*schema.Schema {
			built[name] = true
			// Describing the second field would fail.
			return map[string]*schema.Schema{"location": {Type: schema.TypeString, Optional: true}, "broken": nil}
		}}
	}
	resources := shim.Of(sdkv2.NewProvider(&schema.Provider{
		ResourcesMap: map[string]*schema.Resource{"a": lazy("a"), "b": lazy("b")},
	})).ResourcesMap()
	for name := range resources.Range {
		require.NotNil(t, resources.Get(name).Schema())
	}
	require.Empty(t, built)
	require.True(t, resources.Get("a").Schema().Get("location").Optional())
	require.Equal(t, map[string]bool{"a": true}, built)
}

func TestASecondTokenForOneResource(t *testing.T) {
	for original, program := range map[string]string{distribution: "{title: a}", worker: "{title: a, script: s}"} {
		t.Run(original, func(t *testing.T) {
			p := muxed(t)
			// A package may hold its provider from before a rename has wrapped it.
			resources := shim.Of(p.P).ResourcesMap()
			p.RenameResourceWithAlias(original, "testprovider:old/a:A", "testprovider:new/a:A", "old", "new", nil)
			require.NoError(t, shim.CloneResource(resources, original, "testprovider_copy"))
			require.ErrorContains(t, shim.CloneResource(resources, original, "testprovider_copy"), "already exists")
			require.ErrorContains(t, shim.CloneResource(resources, "none", "other"), `no resource "none"`)
			const token = "testprovider:index/copy:Copy"
			p.Resources["testprovider_copy"] = &tfbridge.ResourceInfo{Tok: token, Fields: fields{"name": {Name: "title"}}}

			spec, err := schemagen.Generate(p.Name, p.Version, p, nil)
			require.NoError(t, err)
			require.Contains(t, spec.Resources[token].InputProperties, "title")
			require.Contains(t, spec.Resources["testprovider:new/a:A"].InputProperties, "name")

			r := enginetest.Start(t, p, "{}").Declare(token, "copy").Up(program)
			require.Equal(t, "a", r.Output("title"))
			require.Empty(t, r.Refresh())
			require.NoError(t, r.Destroy())
		})
	}
}

func TestReadingAnotherResourceThroughTheProvider(t *testing.T) {
	for name, test := range map[string]struct{ token, program string }{
		distribution: {distributionToken, "{name: north}"}, worker: {workerToken, "{name: north, script: s}"},
	} {
		t.Run(name, func(t *testing.T) {
			p := muxed(t)
			view := shim.Of(p.P)
			require.Nil(t, view.Meta(t.Context()))
			e := enginetest.Start(t, p, "{}")
			require.NotNil(t, view.Meta(t.Context()))
			created := e.Declare(test.token, "group").Up(test.program)

			other := view.ResourcesMap().Get(name)
			stubs, err := other.Importer()(name, created.ID, view.Meta(t.Context()))
			require.NoError(t, err)
			require.Len(t, stubs, 1)
			state, err := view.Refresh(t.Context(), name, stubs[0], nil)
			require.NoError(t, err)
			object, err := state.Object(other.Schema())
			require.NoError(t, err)
			require.Equal(t, []any{"north", created.ID}, []any{object["name"], state.ID()})

			require.NoError(t, created.Destroy())
			state, err = view.Refresh(t.Context(), name, stubs[0], nil)
			require.NoError(t, err)
			require.True(t, state == nil)
		})
	}
}

func TestAPlanStateEditReachesTheSDKHalfAlone(t *testing.T) {
	var edited []string
	p := muxed(t, sdkv2.WithPlanStateEdit(func(_ context.Context, request sdkv2.PlanStateEditRequest) (sdkcty.Value, error) {
		edited = append(edited, request.TfToken)
		planned := request.PlanState.AsValueMap()
		planned["tags"] = sdkcty.MapVal(map[string]sdkcty.Value{
			"team": sdkcty.StringVal(request.ProviderConfig["team"].StringValue()),
			"name": sdkcty.StringVal(request.NewInputs["name"].StringValue()),
		})
		return sdkcty.ObjectVal(planned), nil
	}))
	p.ExtraConfig = map[string]*tfbridge.ConfigInfo{"team": {Schema: sdkv2.NewSchema(&schema.Schema{Type: schema.TypeString, Optional: true})}}
	e := enginetest.Start(t, p, "{team: edge}")
	e.Declare(workerToken, "w").Up("{name: w, script: s}")
	require.Empty(t, edited)

	const program = "{name: web, aliases: [b, a], cacheRules: [{pathPattern: /x}]}"
	r := e.Declare(distributionToken, "d").Up(program)
	require.Contains(t, edited, distribution)
	require.Empty(t, r.Refresh())
	require.Equal(t, resource.NewPropertyValue(map[string]any{"team": "edge", "name": "web"}), r.Outputs["tags"])
	require.Empty(t, r.Diff(program))
}

func TestAPlanStateEditHoldsInEveryMux(t *testing.T) {
	for name, mux := range map[string]func(tfshim.Provider) tfshim.Provider{
		"none": func(p tfshim.Provider) tfshim.Provider { return p },
		"yielding": func(p tfshim.Provider) tfshim.Provider {
			return pf.MuxShimWithPF(t.Context(), p, frameworkprovider.New())
		},
		"protocol": func(p tfshim.Provider) tfshim.Provider {
			return protocol.Mux(pf.ShimProvider(frameworkprovider.New()), p)
		},
	} {
		p := muxed(t)
		p.P = mux(sdkv2.NewProvider(sdkprovider.New(), sdkv2.WithPlanStateEdit(func(context.Context, sdkv2.PlanStateEditRequest) (sdkcty.Value, error) {
			return sdkcty.NilVal, errors.New("the edit ran")
		})))
		p.RenameResourceWithAlias(distribution, "testprovider:old/a:A", distributionToken, "old", "index", nil)
		for _, token := range []string{distributionToken, "testprovider:old/a:A"} {
			require.ErrorContains(t, enginetest.Start(t, p, "{}").Declare(token, "d").TryUp("{}"), "the edit ran", name)
		}
	}
}

// Google's package renames a field, and then writes it into old state and into the delta that is stored with that.
func TestStateThatAHookHasPatched(t *testing.T) {
	p := muxed(t)
	r := enginetest.Start(t, p, "{}").Declare(distributionToken, "d").Up("{}")
	delete(r.Outputs, "tags")

	p.Resources[distribution].Fields = fields{"tags": {Name: "pulumiLabels", Secret: tfbridge.True()}}
	p.Resources[distribution].TransformFromState = func(_ context.Context, outputs resource.PropertyMap) (resource.PropertyMap, error) {
		const delta = "__pulumi_raw_state_delta"
		for _, path := range []resource.PropertyPath{{"pulumiLabels"}, {delta, "obj", "ps", "pulumiLabels"}, {delta, "obj", "ps", "pulumiLabels", "map"}} {
			if _, found := path.Get(resource.NewProperty(outputs)); !found {
				path.Set(resource.NewProperty(outputs), resource.NewProperty(resource.PropertyMap{}))
			}
		}
		return outputs, nil
	}
	r.Engine = enginetest.Start(t, p, "{}")
	require.Empty(t, r.Diff("{}"))
	r.Up("{pulumiLabels: {team: edge-hush}}").RequireHidden("edge-hush")
	require.Empty(t, r.Refresh())
}

func TestMuxesDifferOnASharedName(t *testing.T) {
	first := func() tfshim.Provider {
		return sdkv2.NewProvider(&schema.Provider{ResourcesMap: map[string]*schema.Resource{worker: sdkprovider.New().ResourcesMap[distribution]}})
	}
	_, err := pf.MuxShimWithDisjointgPF(t.Context(), first(), frameworkprovider.New()).Names(tfshim.Resources)
	require.ErrorContains(t, err, "both define")

	described, err := pf.MuxShimWithPF(t.Context(), first(), frameworkprovider.New()).Schema(tfshim.Resources, worker)
	require.NoError(t, err)
	require.True(t, described.LinkedSDK)
}
