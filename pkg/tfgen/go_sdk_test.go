package tfgen

import (
	"context"
	"encoding/json"
	"go/ast"
	"go/parser"
	"go/token"
	"reflect"
	"strings"
	"testing"

	"github.com/hashicorp/terraform-plugin-framework/attr"
	"github.com/hashicorp/terraform-plugin-framework/provider"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	fwschema "github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/types"
	gogen "github.com/pulumi/pulumi/pkg/v3/codegen/go"
	"github.com/stretchr/testify/require"

	"github.com/trestle-iac/trestle/internal/gen/schemagen"
	"github.com/trestle-iac/trestle/pkg/tfbridge/info"
	"github.com/trestle-iac/trestle/pkg/tfshim/framework"
	"github.com/trestle-iac/trestle/testprovider/frameworkprovider"
)

type oddKeysProvider struct{ provider.Provider }

func (oddKeysProvider) Resources(context.Context) []func() resource.Resource {
	return []func() resource.Resource{func() resource.Resource { return oddKeysResource{} }}
}

type oddKeysResource struct{ resource.Resource }

func (oddKeysResource) Metadata(_ context.Context, _ resource.MetadataRequest, response *resource.MetadataResponse) {
	response.TypeName = "testprovider_log"
}

func (oddKeysResource) Schema(_ context.Context, _ resource.SchemaRequest, response *resource.SchemaResponse) {
	keys := map[string]attr.Type{"@odata.type": types.ObjectType{AttrTypes: map[string]attr.Type{"plain": types.StringType}}}
	for _, key := range []string{"@time", "time", "2fa", "$ref", "ref", "a-b"} {
		keys[key] = types.StringType
	}
	response.Schema.Attributes = map[string]fwschema.Attribute{
		"entry":   fwschema.ObjectAttribute{Optional: true, AttributeTypes: keys},
		"_hidden": fwschema.StringAttribute{Optional: true, Sensitive: true},
	}
}

func withOddKeys() info.Provider {
	return info.Provider{
		P: framework.NewProvider(oddKeysProvider{frameworkprovider.New()}), Name: "testprovider", Version: "1.0.0",
		Resources:      map[string]*info.Resource{"testprovider_log": {Tok: "testprovider:index/log:Log"}},
		IgnoreMappings: []string{"testprovider_variable", "testprovider_token", "testprovider_worker"},
	}
}

// taggedFields returns the fields of a struct in some Go source, by the properties that they stand for.
func taggedFields(t *testing.T, source, name string) map[string]string {
	file, err := parser.ParseFile(token.NewFileSet(), "", source, 0)
	require.NoError(t, err)
	fields := map[string]string{}
	for node := range ast.Preorder(file) {
		if spec, isType := node.(*ast.TypeSpec); isType && spec.Name.Name == name {
			for _, field := range spec.Type.(*ast.StructType).Fields.List {
				fields[reflect.StructTag(strings.Trim(field.Tag.Value, "`")).Get("pulumi")] = field.Names[0].Name
			}
		}
	}
	return fields
}

func TestAGoSDKCanSetEveryProperty(t *testing.T) {
	files := readTree(t, generated(t, withOddKeys(), "go"))
	for _, name := range []string{"LogEntry", "LogEntryArgs"} {
		require.Equal(t, map[string]string{
			"@time": "Time_", "time": "Time", "2fa": "X2fa", "$ref": "Ref_", "ref": "Ref", "a-b": "AB", "@odata.type": "OdataType",
		}, taggedFields(t, files["testprovider/pulumiTypes.go"], name))
	}
	require.Equal(t, map[string]string{"entry": "Entry", "_hidden": "Hidden"}, taggedFields(t, files["testprovider/log.go"], "logArgs"))
	require.NotContains(t, files["testprovider/log.go"], "$$")
	require.Contains(t, readTree(t, generated(t, withOddKeys(), "schema"))["schema.json"], `"@time"`)
}

func TestPulumisOwnGoGeneratorTakesOddKeysAsAMap(t *testing.T) {
	spec, err := GenerateSchema(withOddKeys(), nil)
	require.NoError(t, err)
	schemagen.UntypeForGo(&spec)
	text, err := json.Marshal(spec)
	require.NoError(t, err)
	pkg, err := bind(text)
	require.NoError(t, err)
	files, err := gogen.GeneratePackage("test", pkg, nil)
	require.NoError(t, err)
	require.Regexp(t, `Entry\s+pulumi.Input\n`, string(files["testprovider/log.go"]))
}
