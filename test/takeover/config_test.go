package takeover

import (
	"strings"
	"testing"

	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"
	"github.com/pulumi/pulumi/sdk/v3/go/common/resource/sig"
	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"
	"github.com/stretchr/testify/require"

	"github.com/trestle-iac/trestle/internal/testing/enginetest"
	"github.com/trestle-iac/trestle/pkg/tfbridge/info"
	"github.com/trestle-iac/trestle/pkg/tfshim/protocol"
	"github.com/trestle-iac/trestle/test/takeover/stacks"
)

// The other bridge compares stored config as text, so a stack can go back to it only if Trestle stores the same text.
func TestProviderConfigIsStoredAsItWas(t *testing.T) {
	text := &schema.Schema{Type: schema.TypeString, Optional: true}
	tls := &schema.Provider{Schema: map[string]*schema.Schema{"proxy": {
		Type: schema.TypeList, Optional: true, Elem: &schema.Resource{Schema: map[string]*schema.Schema{
			"url": text, "username": text,
			"password": {Type: schema.TypeString, Optional: true, Sensitive: true},
			"from_env": {Type: schema.TypeBool, Optional: true},
		}},
	}}}
	e := enginetest.New(t, &info.Provider{P: protocol.NewProvider5(tls.GRPCProvider()), Name: "tls"})
	stored := map[string]properties{}
	for _, r := range stacks.Load(t, "utilities").Resources {
		if r.Type == "pulumi:providers:tls" {
			name, _, _ := strings.Cut(r.URN.Name(), "_")
			stored[name] = properties{"proxies": r.Inputs["proxies"]}
		}
	}
	proxy := func(password any) []any {
		return []any{properties{"url": "http://127.0.0.1:9", "username": "someone", "password": password}}
	}

	for name, test := range map[string]struct {
		provider string
		proxies  any
	}{
		"stack config":     {"default", `[{"fromEnv":false}]`},
		"spaced JSON":      {"default", `[ { "fromEnv": false } ]`},
		"structured":       {"default", []any{properties{"fromEnv": false}}},
		"nested secret":    {"explicit", proxy(properties{sig.Key: sig.Secret, "value": "hush-proxy"})},
		"sensitive member": {"explicit", proxy("hush-proxy")},
	} {
		t.Run(name, func(t *testing.T) {
			olds := wire(t, stored[test.provider])
			checked, err := e.Server.CheckConfig(t.Context(), &pulumirpc.CheckRequest{Olds: olds, News: wire(t, properties{"proxies": test.proxies})})
			require.NoError(t, err)
			require.Empty(t, checked.GetFailures())
			require.Equal(t, olds.AsMap(), checked.GetInputs().AsMap())
			diff, err := e.Server.DiffConfig(t.Context(), &pulumirpc.DiffRequest{Olds: olds, OldInputs: olds, News: checked.GetInputs()})
			require.NoError(t, err)
			require.Equal(t, pulumirpc.DiffResponse_DIFF_NONE, diff.GetChanges())
		})
	}
}
