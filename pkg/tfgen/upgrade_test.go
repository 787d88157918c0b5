package tfgen

import (
	"io"
	"strings"
	"testing"

	sdkschema "github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"
	"github.com/stretchr/testify/require"

	"github.com/trestle-iac/trestle/pkg/tfshim/sdkv2"
	"github.com/trestle-iac/trestle/testprovider"
	"github.com/trestle-iac/trestle/testprovider/sdkprovider"
)

func TestAnUpstreamUpgradeIsWarnedOfOnce(t *testing.T) {
	folder := t.TempDir()
	warnings := func(edit func(map[string]*sdkschema.Schema)) string {
		upstream, provider := sdkprovider.New(), testprovider.SDKInfo()
		edit(upstream.ResourcesMap["testprovider_distribution"].Schema)
		provider.P = sdkv2.NewProvider(upstream)
		var stderr strings.Builder
		require.NoError(t, run(provider.Name, provider.Version, &provider, []string{"schema", "--skip-docs", "--out", folder}, io.Discard, &stderr))
		return stderr.String()
	}
	upgraded := func(fields map[string]*sdkschema.Schema) {
		fields["enabled"].Default, fields["comment"].ForceNew = false, true
	}

	require.Empty(t, warnings(func(map[string]*sdkschema.Schema) {}))
	require.Equal(t, `warning: resource testprovider_distribution: comment: a change to it now forces a replacement
warning: resource testprovider_distribution: enabled: the provider's default has changed from true to false; programs that leave it out get the new one
`, warnings(upgraded))
	require.Empty(t, warnings(upgraded))
}
