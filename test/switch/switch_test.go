//go:build peer

package switchtest

import (
	"encoding/json"
	"flag"
	"maps"
	"os/exec"
	"slices"
	"testing"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"github.com/stretchr/testify/require"

	"github.com/trestle-iac/trestle/internal/testing/livetest"
	"github.com/trestle-iac/trestle/test/takeover/stacks"
)

var peerFlag = flag.String("peer", "", "the absolute path of the other bridge's plugin")

func TestSwitch(t *testing.T) {
	peer, served := examinePeer(t)
	for _, stack := range served {
		trestle := stack.Trestle(t)
		t.Run(stack.Name+"/from_peer", func(t *testing.T) { t.Parallel(); handOver(t, stack, peer, trestle) })
		t.Run(stack.Name+"/to_peer", func(t *testing.T) { t.Parallel(); handOver(t, stack, trestle, peer) })
	}
}

// handOver orders its steps so that the second plugin previews, refreshes, updates and destroys state that the first
// wrote last.
func handOver(t *testing.T, stack stacks.Stack, first, second string) {
	p := stack.Project(t, first)
	created := p.Up().Changes
	deployed := stacks.Record(t, p)

	t.Log("the second plugin takes over")
	stack.Use(p, second)
	p.Preview().Require(t, nil)
	p.Run("refresh", "--preview-only", "--diff").Require(t, nil)
	p.Program(stack.Program(t, true))
	p.Preview().Require(t, stack.Edits)
	p.Up().Require(t, stack.Edits)
	p.Refresh().Require(t, nil)
	p.Preview().Require(t, nil)

	updated := stacks.Record(t, p).Identities()
	for urn, identity := range deployed.Identities() {
		if stack.Edits[resource.URN(urn).Name()] != "replace" {
			require.Equal(t, identity, updated[urn], urn)
		}
	}

	t.Log("the first plugin takes the stack back")
	stack.Use(p, first)
	p.Preview().Require(t, nil)
	// A refresh is compared with the stored inputs, and one by Pulumi's bridge can drop fields from their sets.
	p.Up().Require(t, nil)
	p.Refresh().Require(t, nil)

	t.Log("the second plugin destroys it")
	stack.Use(p, second)
	require.ElementsMatch(t, slices.Collect(maps.Keys(created)), slices.Collect(maps.Keys(p.Destroy().Changes)))
	require.Empty(t, stacks.Objects(t, p.Dir))
	p.RequireNotStored(stacks.SecretPrefix)
}

// TestRecord rewrites the fixtures of test/takeover. `make switch-record` runs it.
func TestRecord(t *testing.T) {
	peer, served := examinePeer(t)
	for _, stack := range served {
		t.Run(stack.Name, func(t *testing.T) {
			p := stack.Project(t, peer)
			p.Up()
			p.Preview().Require(t, nil)
			stacks.Record(t, p).Save(t, stack.Name)
		})
	}
}

// examinePeer returns the peer and the stacks that it can serve. Only a linked provider has resources before it is
// given a parameter.
func examinePeer(t *testing.T) (peer string, served []stacks.Stack) {
	peer, err := exec.LookPath(*peerFlag)
	require.NoError(t, err, "PEER must be a linked test provider or an any-provider plugin")

	p := livetest.NewProject(t)
	p.Plugin("peer", peer)
	var schema struct {
		Name      string
		Resources map[string]json.RawMessage
	}
	if result, err := p.Try("package", "get-schema", "./plugins/peer/pulumi-resource-peer"); err == nil {
		require.NoError(t, json.Unmarshal([]byte(result.Stdout), &schema))
	}
	linked := len(schema.Resources) > 0
	if linked {
		require.Equal(t, "testprovider", schema.Name, "a linked PEER must bridge testprovider/sdkprovider")
	}
	_, muxed := schema.Resources["testprovider:index/worker:Worker"]
	return peer, slices.DeleteFunc(slices.Clone(stacks.All), func(s stacks.Stack) bool {
		return s.IsLinked() != linked || s.Name == "linked-mux" && !muxed
	})
}
