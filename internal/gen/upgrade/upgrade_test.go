package upgrade_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"
	"github.com/stretchr/testify/require"

	"github.com/trestle-iac/trestle/internal/gen/upgrade"
	"github.com/trestle-iac/trestle/pkg/tfbridge/info"
	"github.com/trestle-iac/trestle/pkg/tfshim/sdkv2"
	"github.com/trestle-iac/trestle/testprovider"
)

// withTier returns a provider whose one nested field is given, or absent if nil.
func withTier(tier *schema.Schema) *info.Provider {
	members := map[string]*schema.Schema{"other": {Type: schema.TypeInt, Optional: true, Default: 1}}
	if tier != nil {
		tier.Type, tier.Optional, members["tier"] = schema.TypeString, true, tier
	}
	return &info.Provider{
		P: sdkv2.NewProvider(&schema.Provider{ResourcesMap: map[string]*schema.Resource{"acme_disk": {Schema: map[string]*schema.Schema{
			"plan": {Type: schema.TypeList, Optional: true, Elem: &schema.Resource{Schema: members}},
		}}}}),
		Resources: map[string]*info.Resource{"acme_disk": {Tok: "acme:index:Disk"}},
	}
}

func TestWarnings(t *testing.T) {
	for name, test := range map[string]struct {
		before, after *schema.Schema
		want          string
	}{
		"nothing": {&schema.Schema{Default: "a", ForceNew: true}, &schema.Schema{Default: "a", ForceNew: true}, ""},
		"a default": {
			&schema.Schema{Default: "a"}, &schema.Schema{Default: "b"},
			`the provider's default has changed from "a" to "b"; programs that leave it out get the new one`,
		},
		"a default that replaces": {
			&schema.Schema{ForceNew: true}, &schema.Schema{Default: "b", ForceNew: true},
			`the provider's default has changed from none to "b"; resources that leave it out may be replaced`,
		},
		"now replaces":       {&schema.Schema{}, &schema.Schema{ForceNew: true}, "a change to it now forces a replacement"},
		"no longer replaces": {&schema.Schema{ForceNew: true}, &schema.Schema{}, ""},
		"a new field":        {nil, &schema.Schema{ForceNew: true}, ""},
		"a new field with a default": {
			nil, &schema.Schema{ForceNew: true, Default: "b"},
			`the provider has added it, with the default "b"; resources that leave it out may be replaced`,
		},
		"a sensitive default is not recorded": {&schema.Schema{Default: "a", Sensitive: true}, &schema.Schema{Default: "b", Sensitive: true}, ""},
	} {
		t.Run(name, func(t *testing.T) {
			path := filepath.Join(t.TempDir(), upgrade.FileName)
			record, warnings, err := upgrade.Check(withTier(test.before), path)
			require.NoError(t, err)
			require.Empty(t, warnings)
			require.NoError(t, os.WriteFile(path, append([]byte("\ufeff"), record...), 0o600))

			_, warnings, err = upgrade.Check(withTier(test.after), path)
			require.NoError(t, err)
			if test.want == "" {
				require.Empty(t, warnings)
			} else {
				require.Equal(t, []string{"resource acme_disk: plan.tier: " + test.want}, warnings)
			}
		})
	}
}

func TestAFrameworkProvider(t *testing.T) {
	path := filepath.Join(t.TempDir(), upgrade.FileName)
	require.NoError(t, os.WriteFile(path, []byte(`{"resource testprovider_worker": {"name": {}, "limits.cpu_ms": {"default": "10"}}}`), 0o600))
	_, warnings, err := upgrade.Check(new(testprovider.Info()), path)
	require.NoError(t, err)
	require.Equal(t, []string{
		"resource testprovider_worker: limits.cpu_ms: the provider's default has changed from 10 to 50; programs that leave it out get the new one",
		"resource testprovider_worker: name: a change to it now forces a replacement",
	}, warnings)

	require.NoError(t, os.WriteFile(path, []byte("<<<<<<< HEAD"), 0o600))
	_, _, err = upgrade.Check(new(testprovider.Info()), path)
	require.ErrorContains(t, err, "upstream-fields.json is damaged")
}
