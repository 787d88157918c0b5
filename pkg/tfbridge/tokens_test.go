package tfbridge_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/trestle-iac/trestle/pkg/tfbridge"
)

func TestTokenHelpers(t *testing.T) {
	require.EqualValues(t, "x:net/bigPort:BigPort", tfbridge.MakeResource("x", "net", "BigPort"))
	require.EqualValues(t, "x:net/getPort:getPort", tfbridge.MakeDataSource("x", "net", "getPort"))
	require.EqualValues(t, "x:net:Mode", tfbridge.MakeType("x", "net", "Mode"))
}

func TestGetModuleMajorVersion(t *testing.T) {
	for version, want := range map[string]string{"": "", "0.3.0": "", "1.9.0": "", "2.0.0-alpha+abc": "v2", "v10.1.0": "v10"} {
		require.Equal(t, want, tfbridge.GetModuleMajorVersion(version), version)
	}
	require.Panics(t, func() { tfbridge.GetModuleMajorVersion("latest") })
}
