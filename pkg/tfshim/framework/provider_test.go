package framework_test

import (
	"context"
	"fmt"
	"testing"

	"github.com/hashicorp/terraform-plugin-framework/attr"
	"github.com/hashicorp/terraform-plugin-framework/datasource"
	"github.com/hashicorp/terraform-plugin-framework/provider"
	"github.com/hashicorp/terraform-plugin-framework/providerserver"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/int64default"
	"github.com/hashicorp/terraform-plugin-framework/schema/validator"
	"github.com/hashicorp/terraform-plugin-framework/types"
	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/trestle-iac/trestle/pkg/tfshim"
	"github.com/trestle-iac/trestle/pkg/tfshim/framework"
	"github.com/trestle-iac/trestle/pkg/tfshim/protocol"
	"github.com/trestle-iac/trestle/testprovider/frameworkprovider"
)

// many has the resources x_0, x_1 and so on, all with one schema, and records whose schema is built.
type many struct {
	count  int
	schema schema.Schema
	built  map[int]bool
}

func (*many) Metadata(_ context.Context, _ provider.MetadataRequest, r *provider.MetadataResponse) {
	r.TypeName = "x"
}
func (*many) Schema(context.Context, provider.SchemaRequest, *provider.SchemaResponse)          {}
func (*many) Configure(context.Context, provider.ConfigureRequest, *provider.ConfigureResponse) {}
func (*many) DataSources(context.Context) []func() datasource.DataSource                        { return nil }

func (m *many) Resources(context.Context) (all []func() resource.Resource) {
	for i := range m.count {
		all = append(all, func() resource.Resource { return numbered{owner: m, number: i} })
	}
	return all
}

type numbered struct {
	resource.Resource
	owner  *many
	number int
}

func (n numbered) Metadata(_ context.Context, q resource.MetadataRequest, r *resource.MetadataResponse) {
	r.TypeName = fmt.Sprint(q.ProviderTypeName, "_", n.number)
}

func (n numbered) Schema(_ context.Context, _ resource.SchemaRequest, r *resource.SchemaResponse) {
	n.owner.built[n.number], r.Schema = true, n.owner.schema
}

func with(s schema.Schema) *many { return &many{count: 1, schema: s, built: map[int]bool{}} }

func TestOnlyUsedSchemasAreBuilt(t *testing.T) {
	source := &many{count: 1500, built: map[int]bool{}}
	p := protocol.Mux(framework.NewProvider(source))
	names, err := p.Names(tfshim.Resources)
	require.NoError(t, err)
	assert.Len(t, names, 1500)
	_, err = p.ConfigureProvider(t.Context(), &tfprotov6.ConfigureProviderRequest{})
	require.NoError(t, err)
	_, err = p.Schema(tfshim.Resources, "x_7")
	require.NoError(t, err)
	_, err = p.ValidateResourceConfig(t.Context(), &tfprotov6.ValidateResourceConfigRequest{TypeName: "x_7"})
	require.NoError(t, err)
	assert.Equal(t, map[int]bool{7: true}, source.built)
}

// says is a validator that only describes itself.
type says string

func (s says) Description(context.Context) string                                         { return string(s) }
func (s says) MarkdownDescription(context.Context) string                                 { return string(s) }
func (says) ValidateList(context.Context, validator.ListRequest, *validator.ListResponse) {}
func (says) ValidateSet(context.Context, validator.SetRequest, *validator.SetResponse)    {}

func listBlock(words says) schema.Block {
	return schema.ListNestedBlock{Validators: []validator.List{says("other"), words}}
}

var (
	inner = map[string]schema.Attribute{"n": schema.Int32Attribute{Required: true, Sensitive: true}}
	rich  = schema.Schema{
		Version: 4, Description: "plain", MarkdownDescription: "*rich*", DeprecationMessage: "Gone soon.",
		Attributes: map[string]schema.Attribute{
			"total": schema.Int64Attribute{Optional: true, Computed: true, Default: int64default.StaticInt64(1)},
			"ratio": schema.Float64Attribute{Optional: true, WriteOnly: true, DeprecationMessage: "No."},
			"any":   schema.DynamicAttribute{Optional: true},
			"one":   schema.ListAttribute{Optional: true, ElementType: types.Int64Type, Validators: []validator.List{says("list must contain at most 1 elements")}},
			"pair": schema.ObjectAttribute{Computed: true, AttributeTypes: map[string]attr.Type{
				"t": types.TupleType{ElemTypes: []attr.Type{types.NumberType, types.Int64Type}},
			}},
			"nested": schema.SingleNestedAttribute{Optional: true, Attributes: inner},
			"list":   schema.ListNestedAttribute{Optional: true, NestedObject: schema.NestedAttributeObject{Attributes: inner}},
			"set":    schema.SetNestedAttribute{Optional: true, NestedObject: schema.NestedAttributeObject{Attributes: inner}},
			"map":    schema.MapNestedAttribute{Optional: true, NestedObject: schema.NestedAttributeObject{Attributes: inner}},
		},
		Blocks: map[string]schema.Block{
			"at_most":  listBlock("list must contain at most 1 elements"),
			"between":  listBlock("list must contain at least 1 elements and at most 3 elements"),
			"at_least": listBlock("list must contain at least 2 elements"),
			"one_set":  schema.SetNestedBlock{Validators: []validator.Set{says("set must contain at most 1 elements")}},
			"single":   schema.SingleNestedBlock{Description: "One.", Attributes: inner},
		},
	}
)

func TestRecoversWhatTheWireLoses(t *testing.T) {
	got, err := framework.NewProvider(with(rich)).Schema(tfshim.Resources, "x_0")
	require.NoError(t, err)
	fields := got.Root.Fields
	for name, want := range map[string]int{"at_most": 1, "between": 3, "at_least": 0, "one_set": 0, "one": 0} {
		assert.Equal(t, want, fields[name].MaxItems, name)
	}
	items := fields["pair"].Fields["t"].Items
	for _, whole := range []*tfshim.Field{fields["total"], fields["one"].Elem, items[1], fields["map"].Elem.Fields["n"], fields["single"].Fields["n"]} {
		assert.True(t, whole.Integer)
	}
	assert.False(t, fields["ratio"].Integer || items[0].Integer)
	assert.True(t, fields["total"].HasDefault)
	assert.Equal(t, 1, fields["total"].Default)
	assert.False(t, fields["ratio"].HasDefault)
}

// forget clears what the wire does not carry.
func forget(fields ...*tfshim.Field) {
	for _, f := range fields {
		if f == nil {
			continue
		}
		f.Integer, f.HasDefault, f.Default, f.AsksToReplace, f.MaxItems = false, false, nil, false, 0
		forget(f.Elem)
		forget(f.Items...)
		for _, member := range f.Fields {
			forget(member)
		}
	}
}

func TestAgreesWithTheWireOnTheRest(t *testing.T) {
	seen := map[tfshim.Category]bool{}
	for _, source := range []provider.Provider{with(rich), frameworkprovider.New()} {
		direct, wire := framework.NewProvider(source), protocol.NewProvider6(providerserver.NewProtocol6(source)())
		for category := range tfshim.Functions + 1 {
			names := must(wire.Names(category))
			require.Equal(t, names, must(direct.Names(category)))
			for _, name := range names {
				seen[category] = true
				if category == tfshim.Functions {
					assert.Equal(t, must(wire.Function(name)), must(direct.Function(name)), name)
					continue
				}
				got := must(direct.Schema(category, name))
				forget(got.Root, got.Identity)
				assert.Equal(t, must(wire.Schema(category, name)), got, name)
			}
		}
		assert.Equal(t, must(wire.ConfigSchema()), must(direct.ConfigSchema()))
	}
	assert.True(t, seen[tfshim.EphemeralResources] && seen[tfshim.ListResources] && seen[tfshim.Functions])
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func TestSelfValidationFindsAnInvalidSchema(t *testing.T) {
	bad := schema.Schema{Attributes: map[string]schema.Attribute{"Not-Valid": schema.StringAttribute{Optional: true}}}
	assert.ErrorContains(t, framework.NewProvider(with(bad)).(tfshim.SelfValidator).InternalValidate(), "Not-Valid")
}
