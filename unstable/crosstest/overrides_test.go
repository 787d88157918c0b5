package crosstest

import (
	"context"
	"os"
	"testing"

	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"
	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/zclconf/go-cty/cty"

	"github.com/trestle-iac/trestle/pkg/tfbridge/info"
)

const overridesRecording = "testdata/overrides.txt"

// overridden returns a firewall under a package's overrides, after an edit of them.
func overridden(edit func(*info.Provider, *info.Resource)) Subject {
	firewall := &info.Resource{Tok: "acme:index:Firewall", Fields: map[string]*info.Schema{
		"name": {Name: "title"},
		"note": {Default: &info.Default{Value: "managed"}},
		"port": {MaxItemsOne: new(true)},
	}}
	provider := info.Provider{
		Name: "acme", Resources: map[string]*info.Resource{"acme_firewall": firewall}, Config: map[string]*info.Schema{"region": {Name: "zone"}},
	}
	edit(&provider, firewall)
	return SDKv2(&schema.Resource{Schema: map[string]*schema.Schema{
		"name": {Type: schema.TypeString, Required: true},
		"note": {Type: schema.TypeString, Optional: true},
		"port": {Type: schema.TypeList, Optional: true, Elem: &schema.Schema{Type: schema.TypeInt}},
	}}).WithInfo(provider, "acme_firewall")
}

var overriddenSteps = []Step{
	WithInputs(Apply("name = \"web\"\nnote = \"managed\"\nport = [22]"), resource.NewPropertyMapFromMap(map[string]any{"title": "web", "port": 22})),
	Refresh(),
	Apply("name = \"api\"\nnote = \"mine\"\nport = [443]"),
	Destroy(),
}

func TestExampleWithOverrides(t *testing.T) {
	subject := overridden(func(*info.Provider, *info.Resource) {})
	assert.Equal(t, "create same same same update same delete", Replay(t, overridesRecording, subject, overriddenSteps...))
}

func TestAnOverrideThatTheProviderCanSeeFails(t *testing.T) {
	recorded, err := os.ReadFile(overridesRecording)
	require.NoError(t, err)
	for want, edit := range map[string]func(*info.Provider, *info.Resource){
		`note="other"`:                func(_ *info.Provider, r *info.Resource) { r.Fields["note"].Default.Value = "other" },
		"Trestle:  1 apply = error":   func(_ *info.Provider, r *info.Resource) { delete(r.Fields, "name") },
		"3 apply = replace":           func(_ *info.Provider, r *info.Resource) { r.Fields["name"].ForceNew = new(true) },
		`no resource "acme_firewall"`: func(p *info.Provider, _ *info.Resource) { p.Resources = nil },
		`note="acme_firewall"`: func(p *info.Provider, _ *info.Resource) {
			p.TransformPlan = func(_ context.Context, args info.PlanTransformArgs) (cty.Value, error) {
				planned := args.Planned.AsValueMap()
				planned["note"] = cty.StringVal(args.TerraformName)
				return cty.ObjectVal(planned), nil
			}
		},
	} {
		assert.Contains(t, failure(t, string(recorded), overridden(edit), overriddenSteps...), want)
	}
	assert.Contains(t, failure(t, "", sdk(port()), WithInputs(Refresh(), nil)), "takes no inputs")
}
