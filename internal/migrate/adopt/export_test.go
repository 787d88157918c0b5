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

	"github.com/trestle-iac/trestle/internal/anyprovider"
	"github.com/trestle-iac/trestle/internal/migrate/export"
	"github.com/trestle-iac/trestle/pkg/tfbridge/info"
)

func TestExportFollowsWhatBecameOfAnAdoptedStack(t *testing.T) {
	p := generated(t, []string{"gone {}", "renamed {}", "secret { input = var.v }", "user { input = terraform_data.renamed.id }"}, []data{
		{name: "gone", id: "id-gone"}, {name: "renamed", id: "id-renamed"},
		{name: "secret", id: "id-secret", input: "hush-token", isSensitive: true},
		{name: "user", id: "id-user", input: "id-renamed", needs: []string{"renamed"}},
	})
	host := anyprovider.NewHost("", false, func(diag.Severity, string) {})
	defer host.Close()
	stack := export.Stack{Record: p.converted.Record, Resources: p.converted.Resources}
	stack.Open = func(ctx context.Context, parameter []byte, version string) (*info.Provider, error) {
		opened, err := host.OpenStored(ctx, parameter, version)
		return opened.Info, err
	}
	named := func(name string) *apitype.ResourceV3 {
		return &stack.Resources[slices.IndexFunc(stack.Resources, func(r apitype.ResourceV3) bool { return r.URN.Name() == name })]
	}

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
