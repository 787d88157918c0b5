package enginetest

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"github.com/pulumi/pulumi/sdk/v3/go/common/resource/asset"
	"github.com/pulumi/pulumi/sdk/v3/go/common/resource/plugin"
	"github.com/stretchr/testify/require"
	"google.golang.org/protobuf/types/known/structpb"
	"gopkg.in/yaml.v3"
)

const unknownText = "UNKNOWN"

// Value reads YAML in which UNKNOWN is an unknown, "!secret V" a secret, "!asset TEXT" an asset,
// "!file PATH" a file's asset, "!archive TEXT" an archive of one file, and "!resource ID" a reference to a resource.
func Value(t testing.TB, text string) resource.PropertyValue {
	t.Helper()
	var document yaml.Node
	require.NoError(t, yaml.Unmarshal([]byte(text), &document), text)
	return valueOf(t, document.Content[0])
}

// Properties is Value for an object.
func Properties(t testing.TB, text string) resource.PropertyMap {
	t.Helper()
	return Value(t, text).ObjectValue()
}

func valueOf(t testing.TB, node *yaml.Node) resource.PropertyValue {
	switch {
	case node.Tag == "!secret":
		node.Tag = ""
		return resource.MakeSecret(valueOf(t, node))
	case node.Tag == "!resource":
		return resource.MakeCustomResourceReference(URN("acme:index/other:Other", "other"), resource.ID(node.Value), "")
	case node.Tag == "!file":
		file, err := asset.FromPath(node.Value)
		require.NoError(t, err)
		return resource.NewProperty(file)
	case node.Tag == "!asset" || node.Tag == "!archive":
		file, err := asset.FromText(node.Value)
		require.NoError(t, err)
		if node.Tag == "!asset" {
			return resource.NewProperty(file)
		}
		packed, err := resource.NewAssetArchive(map[string]any{"file": file})
		require.NoError(t, err)
		return resource.NewProperty(packed)
	case node.Kind == yaml.MappingNode:
		members := resource.PropertyMap{}
		for i := 0; i < len(node.Content); i += 2 {
			members[resource.PropertyKey(node.Content[i].Value)] = valueOf(t, node.Content[i+1])
		}
		return resource.NewProperty(members)
	case node.Kind == yaml.SequenceNode:
		elems := []resource.PropertyValue{}
		for _, elem := range node.Content {
			elems = append(elems, valueOf(t, elem))
		}
		return resource.NewProperty(elems)
	case node.Value == unknownText:
		return resource.MakeComputed(resource.NewProperty(""))
	}
	var scalar any
	require.NoError(t, node.Decode(&scalar))
	return resource.NewPropertyValue(scalar)
}

var bareWord = regexp.MustCompile(`^[A-Za-z][\w./-]*$`)

// Text writes a value as Value reads it, with sorted keys. It leaves out null members, and keys that start with "__".
func Text(v resource.PropertyValue) string {
	var parts []string
	switch {
	case v.IsNull():
		return "null"
	case v.IsComputed():
		return unknownText
	case v.IsSecret():
		return "!secret " + Text(v.SecretValue().Element)
	case v.IsAsset():
		return "!asset " + v.AssetValue().Hash[:8]
	case v.IsArchive():
		return "!archive " + v.ArchiveValue().Hash[:8]
	case v.IsNumber():
		return strconv.FormatFloat(v.NumberValue(), 'f', -1, 64)
	case v.IsString():
		if text := v.StringValue(); !bareWord.MatchString(text) || text == "true" || text == "false" || text == "null" {
			return strconv.Quote(text)
		}
	case v.IsArray():
		for _, elem := range v.ArrayValue() {
			parts = append(parts, Text(elem))
		}
		return "[" + strings.Join(parts, ", ") + "]"
	case v.IsObject():
		for _, key := range v.ObjectValue().StableKeys() {
			if member := Text(v.ObjectValue()[key]); member != "null" && member != "!secret null" && !resource.IsInternalPropertyKey(key) {
				parts = append(parts, Text(resource.NewProperty(string(key)))+": "+member)
			}
		}
		return "{" + strings.Join(parts, ", ") + "}"
	}
	return fmt.Sprint(v.V)
}

// RequireProperties requires that properties have the same Text as the wanted YAML.
func RequireProperties(t testing.TB, want string, got resource.PropertyMap) {
	t.Helper()
	require.Equal(t, Text(Value(t, want)), Text(resource.NewProperty(got)))
}

// Exposed returns all of a value that Pulumi would store in clear, bookkeeping included.
func Exposed(v resource.PropertyValue) string {
	return fmt.Sprint(v.MapRepl(nil, func(part resource.PropertyValue) (any, bool) {
		if part.IsNumber() {
			return Text(part), true
		}
		return nil, part.IsSecret()
	}))
}

// Wire writes properties for a request.
func Wire(t testing.TB, properties resource.PropertyMap) *structpb.Struct {
	return write(t, properties, false)
}

func write(t testing.TB, properties resource.PropertyMap, hashesOnly bool) *structpb.Struct {
	written, err := plugin.MarshalProperties(properties, plugin.MarshalOptions{
		KeepSecrets: true, KeepUnknowns: true, KeepResources: true, ElideAssetContents: hashesOnly,
	})
	require.NoError(t, err)
	return written
}

// Unwire reads the properties of a response.
func Unwire(t testing.TB, written *structpb.Struct) resource.PropertyMap {
	properties, err := plugin.UnmarshalProperties(written, plugin.MarshalOptions{KeepSecrets: true, KeepUnknowns: true, KeepResources: true})
	require.NoError(t, err)
	return properties
}
