package marshal_test

import (
	"testing"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"github.com/pulumi/pulumi/sdk/v3/go/common/resource/asset"
	"github.com/stretchr/testify/require"
	"github.com/zclconf/go-cty/cty"

	"github.com/trestle-iac/trestle/internal/pulumi/marshal"
	"github.com/trestle-iac/trestle/internal/shape"
	st "github.com/trestle-iac/trestle/internal/testing/shapetest"
	"github.com/trestle-iac/trestle/pkg/tfbridge/info"
)

func TestASecretAssetsFileIsRemoved(t *testing.T) {
	t.Setenv("TMPDIR", t.TempDir())
	root, err := shape.Compile(st.Object(st.Fields{"source": st.Optional(cty.String)}), map[string]*info.Schema{"source": {Asset: &info.AssetTranslation{}}})
	require.NoError(t, err)
	file := func(text string, secret bool) string {
		source, err := asset.FromText(text)
		require.NoError(t, err)
		input := resource.NewProperty(source)
		if secret {
			input = resource.MakeSecret(input)
		}
		path, problems := marshal.ToTerraform(root.Member("source"), input, marshal.TypesOnly, nil)
		require.Empty(t, problems)
		require.FileExists(t, path.AsString())
		return path.AsString()
	}
	plain, secret := file("plain", false), file("hush", true)
	require.NoError(t, marshal.RemoveSecretFiles())
	require.FileExists(t, plain)
	require.NoFileExists(t, secret)
	require.Equal(t, secret, file("hush", false), "secrecy does not change what the provider is sent")
}
