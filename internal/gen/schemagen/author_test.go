package schemagen_test

import (
	"strings"
	"testing"

	"github.com/pulumi/pulumi/sdk/v3/go/common/diag"
	"github.com/pulumi/pulumi/sdk/v3/go/common/diag/colors"
	"github.com/stretchr/testify/require"

	"github.com/trestle-iac/trestle/internal/gen/schemagen"
	"github.com/trestle-iac/trestle/pkg/tfbridge/info"
	"github.com/trestle-iac/trestle/pkg/tfshim"
	"github.com/trestle-iac/trestle/testprovider"
)

func TestWhatPortedOverridesPublish(t *testing.T) {
	p := testprovider.SDKInfo()
	hidden := &info.Schema{MarkAsComputedOnly: new(true), MarkAsOptional: new(false)}
	p.Resources["testprovider_distribution"].Fields = map[string]*info.Schema{"tags": hidden, "comment": {ForceNew: new(true)}}
	p.ExtraConfig = map[string]*info.Config{"zone": {
		Schema: &tfshim.Field{Kind: tfshim.List, Elem: &tfshim.Field{Kind: tfshim.String}, Optional: true}, Info: &info.Schema{Secret: new(true)},
	}}
	spec, err := schemagen.Generate(p.Name, p.Version, &p, nil)
	require.NoError(t, err)

	distribution := spec.Resources["testprovider:index/distribution:Distribution"]
	require.NotContains(t, distribution.InputProperties, "tags")
	require.NotContains(t, distribution.RequiredInputs, "tags")
	require.Contains(t, distribution.Required, "tags")
	require.True(t, distribution.InputProperties["comment"].WillReplaceOnChanges)
	require.True(t, spec.Config.Variables["zone"].Secret)
	require.Contains(t, spec.Provider.InputProperties, "zone")
}

func TestAPortedOverrideThatCannotWorkIsReported(t *testing.T) {
	worker := func(field string, override info.Schema) func(*info.Provider) {
		return func(p *info.Provider) {
			p.Resources["testprovider_worker"].Fields = map[string]*info.Schema{field: &override}
		}
	}
	extra := func(name string, config *info.Config) func(*info.Provider) {
		return func(p *info.Provider) { p.ExtraConfig = map[string]*info.Config{name: config} }
	}
	computed := func(*info.PulumiResource) (any, error) { return "s", nil }
	for want, override := range map[string]func(*info.Provider){
		"script: the field is required, so it cannot be MarkAsComputedOnly": worker("script", info.Schema{MarkAsComputedOnly: new(true)}),
		"deploy_key: ForceNew works only on a field that a resource stores": worker("deploy_key", info.Schema{ForceNew: new(true)}),
		"name: ForceNew is false":                 worker("name", info.Schema{ForceNew: new(false)}),
		`script: its Default.Config names "zone"`: worker("script", info.Schema{Default: &info.Default{Config: "zone"}}),
		"From is never called":                    worker("script", info.Schema{Default: &info.Default{EnvVars: []string{"A"}, From: computed}}),
		`"zone" has no Schema`:                    extra("zone", &info.Config{}),
		"a setting of the provider's own":         extra("directory", &info.Config{Schema: &tfshim.Field{}}),
		`testprovider_worker: its UniqueNameFields has "deploy-key"`: func(p *info.Provider) {
			p.Resources["testprovider_worker"].UniqueNameFields = []string{"deploy_key", "deployKey", "deploy-key"}
		},
	} {
		p := testprovider.Info()
		override(&p)
		var said strings.Builder
		if _, err := schemagen.Generate(p.Name, p.Version, &p, diag.DefaultSink(&said, &said, diag.FormatOptions{Color: colors.Never})); err != nil {
			said.WriteString(err.Error())
		}
		require.Contains(t, said.String(), want)
	}
}
