package adopt

import (
	"context"
	"slices"
	"testing"

	"github.com/pulumi/pulumi/sdk/v3/go/common/apitype"
	"github.com/pulumi/pulumi/sdk/v3/go/common/diag"
	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/zclconf/go-cty/cty"

	"github.com/trestle-iac/trestle/internal/anyprovider"
	"github.com/trestle-iac/trestle/internal/gen/program"
	"github.com/trestle-iac/trestle/internal/migrate/export"
	"github.com/trestle-iac/trestle/internal/migrate/pulumicli"
	"github.com/trestle-iac/trestle/internal/migrate/tfstate"
	"github.com/trestle-iac/trestle/pkg/tfbridge/info"
)

// stackOf returns a project's stack, and a function that finds a resource in it.
func stackOf(t *testing.T, p *project) (export.Stack, func(name string) *apitype.ResourceV3) {
	host := anyprovider.NewHost("", false, func(diag.Severity, string) {})
	t.Cleanup(host.Close)
	stack := export.Stack{Record: p.converted.Record, Resources: p.converted.Resources}
	stack.Open = func(ctx context.Context, parameter []byte, version string) (*info.Provider, error) {
		opened, err := host.OpenStored(ctx, parameter, version)
		return opened.Info, err
	}
	return stack, func(name string) *apitype.ResourceV3 {
		return &stack.Resources[slices.IndexFunc(stack.Resources, func(r apitype.ResourceV3) bool { return r.URN.Name() == name })]
	}
}

func TestExportListsEveryKindOfEdit(t *testing.T) {
	state := stateOf(t, []data{{name: "hidden", id: "1", input: "shown"}, {name: "moved", id: "2"}, {name: "zero-", id: "3"}})
	text := tfstate.Output{Value: []byte(`"shown"`), Type: []byte(`"string"`)}
	state.Outputs = map[string]tfstate.Output{"gone": text, "hidden": text}
	p := generatedFrom(t, program.YAML, `
		resource "terraform_data" "hidden" { input = "shown" }
		resource "terraform_data" "zero" { count = 0 }
		output "none" { value = null }`, state)
	stack, named := stackOf(t, p)
	serialized := func(key resource.PropertyKey, v resource.PropertyValue) map[string]any {
		return pulumicli.Serialize(resource.PropertyMap{key: v})
	}
	secret := resource.MakeSecret(resource.NewProperty("hush"))
	named("hidden").Inputs = serialized("input", secret)
	named("p-s").Outputs = serialized("hidden", secret)
	named("p-s").Outputs["none"] = map[string]any{"for": 1.0}
	stack.Record.Resources[1].Provider = "terraform/other"
	stack.Record.Resources = stack.Record.Resources[:2]
	named("zero").Inputs, named("zero").Dependencies = map[string]any{"input": map[string]any{"for": "2"}}, []resource.URN{named("moved").URN}
	edited := stack.Record.Providers["terraform/default"]
	edited.InputsDigest = "other"
	stack.Record.Providers["terraform/default"] = edited

	exported, err := export.Convert(t.Context(), stack)
	require.NoError(t, err)
	assert.ElementsMatch(t, []string{
		"output.hidden, which is now sensitive", "terraform_data.hidden", "terraform_data.moved, which now has the provider terraform",
		"the provider terraform",
	}, exported.Changed)
	assert.Equal(t, []string{"output.gone"}, exported.Deleted)
	assert.True(t, exported.State.Outputs["hidden"].Sensitive)
	assert.Equal(t, []tfstate.Path{tfstate.Path(cty.GetAttrPath("input"))}, exported.State.Objects()[0].Sensitive)
	configuration, err := exported.HCL()
	require.NoError(t, err)
	assert.Equal(t, `resource "terraform_data" "zero_2" {
  input = {
    "for" = terraform_data.moved.id
  }
}

output "none_2" {
  value = {
    "for" = 1
  }
}
`, string(configuration.Text))
}

func TestExportFollowsWhatBecameOfAnAdoptedStack(t *testing.T) {
	p := generated(t, []string{"gone {}", "renamed {}", "secret { input = var.v }", "user { input = terraform_data.renamed.id }"}, []data{
		{name: "gone", id: "id-gone"}, {name: "renamed", id: "id-renamed"},
		{name: "secret", id: "id-secret", input: "hush-token", isSensitive: true},
		{name: "user", id: "id-user", input: "id-renamed", needs: []string{"renamed"}},
	})
	stack, named := stackOf(t, p)

	// Two resources are new to the record, one is deleted, one is renamed, and one is of another provider.
	stack.Record.Resources = stack.Record.Resources[:2]
	renamed := named("renamed").URN.Rename("other")
	named("renamed").URN, named("user").Dependencies = renamed, []resource.URN{renamed}
	named("secret").URN = renamed.Rename("1 ${secret}")
	*named("gone") = apitype.ResourceV3{URN: "urn:pulumi:s::p::kubernetes:core/v1:Pod::web", Custom: true, Provider: "urn::id"}

	exported, err := export.Convert(t.Context(), stack)
	require.NoError(t, err)
	assert.Equal(t, []string{"terraform_data.gone"}, exported.Deleted)
	assert.Equal(t, []string{"terraform_data.n1_secret", "terraform_data.user"}, exported.New)
	assert.Equal(t, []string{`kubernetes:core/v1:Pod "web": Trestle does not serve its provider`}, exported.LeftOut)
	assert.Equal(t, []string{"terraform_data.renamed"}, exported.State.Objects()[2].Dependencies)
	configuration, err := exported.HCL()
	require.NoError(t, err)
	assert.Equal(t, `resource "terraform_data" "n1_secret" {
  input = var.pulumi_terraform_data_n1_secret_input
}

variable "pulumi_terraform_data_n1_secret_input" {
  sensitive = true
}

resource "terraform_data" "user" {
  input = terraform_data.renamed.id
}
`, string(configuration.Text))
	assert.Equal(t, "pulumi_terraform_data_n1_secret_input = \"hush-token\"\n", string(configuration.Secrets))

	named("user").Delete = true
	_, err = export.Convert(t.Context(), stack)
	assert.ErrorContains(t, err, `"user": a replacement was left unfinished`)
}
