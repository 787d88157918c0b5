package marshal_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"github.com/pulumi/pulumi/sdk/v3/go/common/resource/asset"
	"github.com/stretchr/testify/require"

	"github.com/trestle-iac/trestle/internal/pulumi/marshal"
	"github.com/trestle-iac/trestle/pkg/tfbridge/info"
)

func TestContentsAreRefusedOnlyIfNormalisingWouldDamageThem(t *testing.T) {
	for contents, refused := range map[string]bool{"e\u0301": false, "\xff": false, "\xffe\u0301": true} {
		path := filepath.Join(t.TempDir(), "contents")
		require.NoError(t, os.WriteFile(path, []byte(contents), 0o600))
		source, err := asset.FromPath(path)
		require.NoError(t, err)

		text, _, err := marshal.NewAssets().Translate(info.AssetTranslation{Kind: info.BytesAsset}, resource.NewProperty(source))
		if refused {
			require.ErrorContains(t, err, "would damage them")
			continue
		}
		require.NoError(t, err)
		require.Equal(t, contents, text)
	}
}
