package tfbridge_test

import (
	"testing"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"github.com/stretchr/testify/require"

	"github.com/trestle-iac/trestle/internal/testing/enginetest"
	"github.com/trestle-iac/trestle/pkg/tfbridge"
)

func TestDelegateIDField(t *testing.T) {
	compute := tfbridge.DelegateIDField("key", "acme", "https://acme.test")
	for state, want := range map[string]resource.ID{"{key: a}": "a", "{key: 12345678901}": "12345678901", "{}": "", "{key: [a]}": ""} {
		id, err := compute(t.Context(), enginetest.Properties(t, state))
		require.Equal(t, want, id, state)
		if want == "" {
			require.ErrorContains(t, err, `the output "key", which gives the ID, is not a string or a number; this is a bug in the acme provider`)
		} else {
			require.NoError(t, err)
		}
	}
}

func TestTransformJSONDocument(t *testing.T) {
	for given, want := range map[string]string{
		`'{ "left": "as it is" }'`:              `'{ "left": "as it is" }'`,
		"{b: [1, true, null], a: x}":            `'{"a":"x","b":[1,true,null]}'`,
		"[{a: !secret x}]":                      `'[{"a":"x"}]'`,
		"{a: {__defaults: []}, __defaults: []}": `'{"a":{}}'`,
		"{a: [UNKNOWN]}":                        "UNKNOWN",
	} {
		got, err := tfbridge.TransformJSONDocument(enginetest.Value(t, given))
		require.NoError(t, err)
		require.Equal(t, enginetest.Value(t, want), got)
	}
	_, err := tfbridge.TransformJSONDocument(resource.NewProperty(1.0))
	require.EqualError(t, err, "expected a string of JSON, an object or an array, got a value of type number")
}

func TestGeneratedNamesFollowTheSeed(t *testing.T) {
	options, urn := tfbridge.AutoNameOptions{Separator: "_", Randlen: 5}, enginetest.URN("acme:index/thing:Thing", "web")
	name, err := tfbridge.FromName(options)(&tfbridge.PulumiResource{URN: urn, Seed: []byte("one")})
	require.NoError(t, err)
	require.Regexp(t, "^web_[0-9a-f]{5}$", name)
	for seed, same := range map[string]bool{"one": true, "two": false} {
		again, err := tfbridge.ComputeAutoNameDefault(t.Context(), options, tfbridge.ComputeDefaultOptions{URN: urn, Seed: []byte(seed)})
		require.NoError(t, err)
		require.Equal(t, same, again == name)
	}
}
