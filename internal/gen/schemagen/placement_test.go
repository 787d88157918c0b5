package schemagen

import (
	"testing"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"github.com/pulumi/pulumi/sdk/v3/go/common/resource/archive"
	"github.com/stretchr/testify/assert"

	"github.com/trestle-iac/trestle/pkg/tfbridge/info"
	"github.com/trestle-iac/trestle/pkg/tfshim"
)

func TestAnOverrideThatCannotWorkThereIsAFault(t *testing.T) {
	type overrides = map[string]*info.Schema
	const thing, lookup, config = "resource x_thing", "data source x_thing", "provider configuration"
	members := fields{
		"name": optionalString, "arn": computedString, "password": {Optional: true, WriteOnly: true},
		"rule":   blocks(0, fields{"host": optionalString}),
		"single": object(fields{"host": optionalString}),
		"status": {Kind: tfshim.List, Computed: true, Elem: object(fields{"host": optionalString})},
	}
	host := func(o *info.Schema) *info.Schema {
		return &info.Schema{Elem: &info.Schema{Fields: overrides{"host": o}}}
	}
	forces, value := &info.Schema{ForcesProviderReplace: new(true)}, &info.Schema{Default: &info.Default{Value: "a"}}
	transform := func(v resource.PropertyValue) (resource.PropertyValue, error) { return v, nil }
	for _, c := range []struct {
		owner string
		given overrides
		want  string
	}{
		{config, overrides{"name": forces, "rule": forces}, ""},
		{config, overrides{"rule": host(forces)}, "rule.host: ForcesProviderReplace works only"},
		{config, overrides{"single": host(forces)}, "single.host: ForcesProviderReplace works only"},
		{thing, overrides{"name": forces}, "name: ForcesProviderReplace works only"},
		{lookup, overrides{"name": forces}, "name: ForcesProviderReplace works only"},

		{thing, overrides{"name": value, "rule": host(value)}, ""},
		{thing, overrides{"arn": value}, "arn: only the provider sets"},
		{thing, overrides{"status": host(value)}, "status.host: only the provider sets"},
		{thing, overrides{"status": {Elem: &info.Schema{Transform: transform}}}, "status: only the provider sets"},
		{lookup, overrides{"arn": {Asset: &info.AssetTranslation{}}}, "arn: only the provider sets"},

		{thing, overrides{"name": info.AutoName("name", 20, "-")}, ""},
		{lookup, overrides{"name": info.AutoName("name", 20, "-")}, "name: only a resource can be auto-named"},
		{config, overrides{"name": info.AutoName("name", 20, "-")}, "name: only a resource can be auto-named"},

		{thing, overrides{"name": {Asset: &info.AssetTranslation{Kind: info.FileArchive, Format: archive.TarArchive}}}, ""},
		{thing, overrides{"name": {Asset: &info.AssetTranslation{Format: archive.TarArchive}}}, "name: its Asset has a Format"},
		{thing, overrides{"name": {Asset: &info.AssetTranslation{}, Type: "string"}}, "name: its Asset decides its type"},
		{thing, overrides{"password": {Secret: new(false)}}, "password: a write-only field is always secret"},

		{thing, overrides{"rule": host(&info.Schema{Name: "id"})}, ""},
		{thing, overrides{"arn": {Name: "id"}}, `arn: the Name "id" is that of Pulumi's own ID`},
	} {
		provider := withThing(members, nil)
		p := provider.P.(*schemas)
		p.config, p.members[tfshim.DataSources] = members, map[string]fields{"x_thing": members}
		given := map[string]overrides{c.owner: c.given}
		provider.Config, provider.Resources["x_thing"].Fields = given[config], given[thing]
		provider.DataSources = map[string]*info.DataSource{"x_thing": {Tok: "x:index/getThing:getThing", Fields: given[lookup]}}
		if _, err := Generate("x", "", provider, nil); c.want == "" {
			assert.NoError(t, err)
		} else {
			assert.ErrorContains(t, err, c.owner+": "+c.want)
		}
	}
}
