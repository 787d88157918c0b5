package protocol_test

import (
	"context"
	"errors"
	"slices"
	"testing"

	p5 "github.com/hashicorp/terraform-plugin-go/tfprotov5"
	p6 "github.com/hashicorp/terraform-plugin-go/tfprotov6"
	"github.com/hashicorp/terraform-plugin-go/tftypes"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/msgpack"

	"github.com/trestle-iac/trestle/pkg/tfshim"
	"github.com/trestle-iac/trestle/pkg/tfshim/protocol"
)

// server has one resource, and records what it is asked.
type server struct {
	p6.ProviderServer
	name             string
	resource, config *p6.SchemaBlock
	diagnostics      []*p6.Diagnostic
	stopErr          error

	schemaCalls int
	configured  *p6.DynamicValue
	stopped     bool
}

func (s *server) GetMetadata(context.Context, *p6.GetMetadataRequest) (*p6.GetMetadataResponse, error) {
	return &p6.GetMetadataResponse{Resources: []p6.ResourceMetadata{{TypeName: s.name}}}, nil
}

func (s *server) GetProviderSchema(context.Context, *p6.GetProviderSchemaRequest) (*p6.GetProviderSchemaResponse, error) {
	s.schemaCalls++
	return &p6.GetProviderSchemaResponse{
		Provider: &p6.Schema{Block: s.config}, ResourceSchemas: map[string]*p6.Schema{s.name: {Block: s.resource}},
	}, nil
}

func (s *server) GetResourceIdentitySchemas(context.Context, *p6.GetResourceIdentitySchemasRequest) (*p6.GetResourceIdentitySchemasResponse, error) {
	return &p6.GetResourceIdentitySchemasResponse{}, nil
}

func (s *server) ReadResource(context.Context, *p6.ReadResourceRequest) (*p6.ReadResourceResponse, error) {
	return &p6.ReadResourceResponse{Private: []byte(s.name)}, nil
}

func (s *server) ValidateProviderConfig(context.Context, *p6.ValidateProviderConfigRequest) (*p6.ValidateProviderConfigResponse, error) {
	return &p6.ValidateProviderConfigResponse{Diagnostics: s.diagnostics}, nil
}

func (s *server) ConfigureProvider(_ context.Context, r *p6.ConfigureProviderRequest) (*p6.ConfigureProviderResponse, error) {
	s.configured = r.Config
	return &p6.ConfigureProviderResponse{Diagnostics: s.diagnostics}, nil
}

func (s *server) StopProvider(context.Context, *p6.StopProviderRequest) (*p6.StopProviderResponse, error) {
	s.stopped = true
	return &p6.StopProviderResponse{}, s.stopErr
}

func block(attributes ...p6.SchemaAttribute) *p6.SchemaBlock {
	b := &p6.SchemaBlock{}
	for _, attribute := range attributes {
		b.Attributes = append(b.Attributes, &attribute)
	}
	return b
}

func TestBlocksHaveTerraformsTypes(t *testing.T) {
	plain := block(p6.SchemaAttribute{Name: "a", Type: tftypes.Bool, Optional: true})
	dynamic := block(p6.SchemaAttribute{Name: "a", Type: tftypes.DynamicPseudoType, Optional: true, Sensitive: true})
	deep := &p6.SchemaBlock{BlockTypes: []*p6.SchemaNestedBlock{{TypeName: "b", Nesting: p6.SchemaNestedBlockNestingModeSingle, Block: dynamic}}}
	object := cty.Object(map[string]cty.Type{"a": cty.Bool})
	for name, c := range map[string]struct {
		nesting p6.SchemaNestedBlockNestingMode
		block   *p6.SchemaBlock
		want    cty.Type
		form    tfshim.Form
	}{
		"single":         {p6.SchemaNestedBlockNestingModeSingle, plain, object, tfshim.Block},
		"group":          {p6.SchemaNestedBlockNestingModeGroup, plain, object, tfshim.GroupBlock},
		"list":           {p6.SchemaNestedBlockNestingModeList, plain, cty.List(object), tfshim.Block},
		"set":            {p6.SchemaNestedBlockNestingModeSet, plain, cty.Set(object), tfshim.Block},
		"map":            {p6.SchemaNestedBlockNestingModeMap, plain, cty.Map(object), tfshim.Block},
		"dynamic single": {p6.SchemaNestedBlockNestingModeSingle, dynamic, cty.Object(map[string]cty.Type{"a": cty.DynamicPseudoType}), tfshim.Block},
		"dynamic list":   {p6.SchemaNestedBlockNestingModeList, dynamic, cty.DynamicPseudoType, tfshim.Block},
		"dynamic below":  {p6.SchemaNestedBlockNestingModeMap, deep, cty.DynamicPseudoType, tfshim.Block},
	} {
		resource := &p6.SchemaBlock{BlockTypes: []*p6.SchemaNestedBlock{{TypeName: "x", Nesting: c.nesting, Block: c.block}}}
		got, err := protocol.NewProvider6(&server{name: "r", resource: resource}).Schema(tfshim.Resources, "r")
		require.NoError(t, err, name)
		field := got.Root.Fields["x"]
		assert.Equal(t, c.want, field.Type(), name)
		assert.Equal(t, c.form, field.Form, name)
		assert.Equal(t, field.Kind == tfshim.Dynamic, field.Sensitive, "%s: an opaque block keeps its members' secrecy", name)
	}
}

func TestInvalidSchemaNamesTheField(t *testing.T) {
	resource := &p6.SchemaBlock{BlockTypes: []*p6.SchemaNestedBlock{{TypeName: "x"}}}
	_, err := protocol.NewProvider6(&server{name: "r", resource: resource}).Schema(tfshim.Resources, "r")
	assert.EqualError(t, err, "the provider's schema of r is not valid: x: the block's nesting mode is INVALID")
}

func TestProtocol5(t *testing.T) {
	rule := &schema.Resource{Schema: map[string]*schema.Schema{"port": {Type: schema.TypeInt, Required: true}}}
	p := protocol.NewProvider5(schema.NewGRPCProviderServer(&schema.Provider{ResourcesMap: map[string]*schema.Resource{
		"x_group": {SchemaVersion: 2, Schema: map[string]*schema.Schema{
			"main":    {Type: schema.TypeList, Required: true, MaxItems: 1, Elem: rule},
			"ingress": {Type: schema.TypeSet, Optional: true, ConfigMode: schema.SchemaConfigModeAttr, Elem: rule},
		}},
	}}))
	got, err := p.Schema(tfshim.Resources, "x_group")
	require.NoError(t, err)
	assert.EqualValues(t, 2, got.Version)
	assert.Equal(t, &tfshim.Field{Kind: tfshim.List, Form: tfshim.Block, Required: true, MinItems: 1, MaxItems: 1, Elem: &tfshim.Field{
		Kind: tfshim.Object, Form: tfshim.Block, Fields: map[string]*tfshim.Field{"port": {Kind: tfshim.Number, Required: true}},
	}}, got.Root.Fields["main"])
	assert.Equal(t, &tfshim.Field{Kind: tfshim.Set, Optional: true, Elem: &tfshim.Field{
		Kind: tfshim.Object, Fields: map[string]*tfshim.Field{"port": {Kind: tfshim.Number, Optional: true}},
	}}, got.Root.Fields["ingress"])
}

// lister5 records the requests of a listing.
type lister5 struct {
	p5.ProviderServer
	validated *p5.ValidateListResourceConfigRequest
	listed    *p5.ListResourceRequest
}

func (l *lister5) ValidateListResourceConfig(_ context.Context, r *p5.ValidateListResourceConfigRequest) (*p5.ValidateListResourceConfigResponse, error) {
	l.validated = r
	return &p5.ValidateListResourceConfigResponse{}, nil
}

func (l *lister5) ListResource(_ context.Context, r *p5.ListResourceRequest) (*p5.ListResourceServerStream, error) {
	l.listed = r
	return &p5.ListResourceServerStream{Results: slices.Values([]p5.ListResourceResult{{DisplayName: "one"}})}, nil
}

func TestProtocol5GetsTheOptionsOfAListing(t *testing.T) {
	lister := &lister5{}
	p := protocol.NewProvider5(lister)
	yes, seven := p6.DynamicValue{JSON: []byte("true")}, p6.DynamicValue{JSON: []byte("7")}
	_, err := p.ValidateListResourceConfig(t.Context(), &p6.ValidateListResourceConfigRequest{IncludeResourceObject: &yes, Limit: &seven})
	require.NoError(t, err)
	assert.Equal(t, &p5.ValidateListResourceConfigRequest{IncludeResourceObject: (*p5.DynamicValue)(&yes), Limit: (*p5.DynamicValue)(&seven)}, lister.validated)
	stream, err := p.ListResource(t.Context(), &p6.ListResourceRequest{TypeName: "r", IncludeResource: true, Limit: 7})
	require.NoError(t, err)
	assert.Equal(t, "one", slices.Collect(stream.Results)[0].DisplayName)
	assert.Equal(t, &p5.ListResourceRequest{TypeName: "r", IncludeResource: true, Limit: 7}, lister.listed)
}

func TestServerWithoutListsAnswersWithADiagnostic(t *testing.T) {
	p := protocol.NewProvider6(&server{})
	validated, err := p.ValidateListResourceConfig(t.Context(), &p6.ValidateListResourceConfigRequest{TypeName: "r"})
	require.NoError(t, err)
	assert.Contains(t, validated.Diagnostics[0].Detail, "cannot list r")
	stream, err := p.ListResource(t.Context(), &p6.ListResourceRequest{TypeName: "r"})
	require.NoError(t, err)
	assert.Equal(t, []p6.ListResourceResult{{Diagnostics: validated.Diagnostics}}, slices.Collect(stream.Results))
}

func mux(a, b *server) tfshim.Provider {
	return protocol.Mux(protocol.NewProvider6(a), protocol.NewProvider6(b))
}

func TestMuxRoutesByNameWithoutSchemas(t *testing.T) {
	a, b := &server{name: "x_b"}, &server{name: "x_a"}
	p := mux(a, b)
	names, err := p.Names(tfshim.Resources)
	require.NoError(t, err)
	require.Equal(t, []string{"x_a", "x_b"}, names)
	for _, name := range names {
		response, err := p.ReadResource(t.Context(), &p6.ReadResourceRequest{TypeName: name})
		require.NoError(t, err)
		assert.Equal(t, name, string(response.Private))
	}
	_, err = p.ReadDataSource(t.Context(), &p6.ReadDataSourceRequest{TypeName: "x_a"})
	assert.EqualError(t, err, `the provider has no data source named "x_a"`)
	assert.Zero(t, a.schemaCalls+b.schemaCalls)
}

func TestMuxGivesEachMemberItsOwnConfig(t *testing.T) {
	warning := []*p6.Diagnostic{{Severity: p6.DiagnosticSeverityWarning, Summary: "said by both"}}
	a := &server{diagnostics: warning, config: block(p6.SchemaAttribute{Name: "token", Type: tftypes.String}, p6.SchemaAttribute{Name: "a", Type: tftypes.Bool})}
	b := &server{diagnostics: warning, config: block(p6.SchemaAttribute{Name: "token", Type: tftypes.String, Sensitive: true})}
	p := mux(b, a)
	merged, err := mux(a, b).ConfigSchema()
	require.NoError(t, err)
	assert.True(t, merged.Root.Fields["token"].Sensitive)

	pack := func(fields map[string]cty.Value) *p6.DynamicValue {
		encoded, err := msgpack.Marshal(cty.ObjectVal(fields), cty.ObjectVal(fields).Type())
		require.NoError(t, err)
		return &p6.DynamicValue{MsgPack: encoded}
	}
	whole := pack(map[string]cty.Value{"token": cty.StringVal("t"), "a": cty.UnknownVal(cty.Bool)})
	validated, err := p.ValidateProviderConfig(t.Context(), &p6.ValidateProviderConfigRequest{Config: whole})
	require.NoError(t, err)
	assert.Equal(t, warning, validated.Diagnostics)
	_, err = p.ConfigureProvider(t.Context(), &p6.ConfigureProviderRequest{Config: whole})
	require.NoError(t, err)
	assert.Equal(t, whole, a.configured)
	assert.Equal(t, pack(map[string]cty.Value{"token": cty.StringVal("t")}), b.configured)
}

func TestMuxStopsEveryMember(t *testing.T) {
	a, b := &server{stopErr: errors.New("stuck")}, &server{}
	_, err := mux(a, b).StopProvider(t.Context(), &p6.StopProviderRequest{})
	assert.EqualError(t, err, "stuck")
	assert.True(t, b.stopped)
}

type invalid struct{ tfshim.Provider }

func (invalid) InternalValidate() error { return errors.New("a member's own fault") }

func TestMuxReportsClashes(t *testing.T) {
	a := &server{name: "x_a", config: block(p6.SchemaAttribute{Name: "port", Type: tftypes.String})}
	b := &server{name: "x_a", config: block(p6.SchemaAttribute{Name: "port", Type: tftypes.Number})}
	err := protocol.Mux(protocol.NewProvider6(a), invalid{protocol.NewProvider6(b)}).(tfshim.SelfValidator).InternalValidate()
	assert.ErrorContains(t, err, `muxed providers 1 and 2 both define the resource "x_a"`)
	assert.ErrorContains(t, err, `disagree on the type of the configuration field "port"`)
	assert.ErrorContains(t, err, "a member's own fault")
}
