package server_test

import (
	"context"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/hashicorp/terraform-plugin-framework/action"
	actionschema "github.com/hashicorp/terraform-plugin-framework/action/schema"
	"github.com/hashicorp/terraform-plugin-framework/provider"
	"github.com/hashicorp/terraform-plugin-framework/providerserver"
	"github.com/hashicorp/terraform-plugin-framework/types"
	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
	"github.com/pulumi/pulumi/sdk/v3/go/common/diag"
	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"
	"github.com/stretchr/testify/require"

	"github.com/trestle-iac/trestle/internal/shape/legacy"
	"github.com/trestle-iac/trestle/internal/testing/enginetest"
	"github.com/trestle-iac/trestle/pkg/tfbridge/info"
	"github.com/trestle-iac/trestle/pkg/tfbridge/tokens"
	"github.com/trestle-iac/trestle/pkg/tfshim"
	"github.com/trestle-iac/trestle/pkg/tfshim/framework"
	"github.com/trestle-iac/trestle/pkg/tfshim/protocol"
	"github.com/trestle-iac/trestle/pkg/tfshim/sdkv2"
	"github.com/trestle-iac/trestle/testprovider"
	"github.com/trestle-iac/trestle/testprovider/frameworkprovider"
	"github.com/trestle-iac/trestle/testprovider/sdkprovider"
)

const purgeToken = "testprovider:index/purgeAction:PurgeAction"

// declarePurge returns the test provider's action, and a function that returns the record of each run.
func declarePurge(t *testing.T, p tfshim.Provider) (purge *enginetest.Resource, runs func() []string) {
	store := t.TempDir()
	t.Setenv("TESTPROVIDER_DIR", store)
	described := &info.Provider{P: p, Name: "testprovider"}
	described.MustComputeTokens(tokens.SingleModule("testprovider_", "index", tokens.MakeStandard("testprovider")))
	return enginetest.Start(t, described, "{}").Declare(purgeToken, "purge"), func() (records []string) {
		files, err := filepath.Glob(filepath.Join(store, "purge", "*.json"))
		require.NoError(t, err)
		for _, file := range files {
			record, err := os.ReadFile(file)
			require.NoError(t, err)
			records = append(records, string(record))
		}
		return records
	}
}

func TestActionRunsOnceForEachChange(t *testing.T) {
	renamed, _ := legacy.Add(testprovider.Info().P, tfshim.Resources, "testprovider_worker")
	sdk := sdkv2.NewProvider(sdkprovider.New())
	for name, p := range map[string]tfshim.Provider{
		"framework":  framework.NewProvider(frameworkprovider.New()),
		"mux":        testprovider.Info().P,
		"renamed":    renamed,
		"yielding":   protocol.Mux(sdk, legacy.Yielding(framework.NewProvider(frameworkprovider.New()), sdk)),
		"protocol 6": protocol.NewProvider6(providerserver.NewProtocol6(frameworkprovider.New())()),
	} {
		t.Run(name, func(t *testing.T) {
			purge, runs := declarePurge(t, p)
			require.True(t, purge.Preview(`{paths: ["/*"]}`).ContainsUnknowns())
			require.Equal(t, []string{"The whole cache will be cleared"}, purge.Take(diag.Warning), "a preview plans")
			require.Empty(t, runs())

			first := purge.Up(`{paths: [/a, /b]}`).Output("runId")
			require.Equal(t, []string{"Clearing /a", "Clearing /b"}, purge.Take(diag.Info))
			purge.Up(`{paths: [/b, !secret /a]}`)
			require.Empty(t, purge.Refresh())
			purge.Failed = true // so that the engine forces an update
			require.Equal(t, first, purge.Up(`{paths: [/a, /b]}`).Output("runId"))
			require.Len(t, runs(), 1)

			for i, program := range []string{
				`{paths: [/a]}`, `{paths: [/a], triggers: {v: [1]}}`, `{paths: [/a], triggers: {v: [2]}}`, `{paths: [/a]}`,
			} {
				before := purge.Output("runId")
				require.Len(t, purge.Diff(program), 1)
				require.True(t, purge.Preview(program).ContainsUnknowns())
				require.NotEqual(t, before, purge.Up(program).Up(program).Output("runId"))
				require.Len(t, runs(), i+2)
			}
			require.NoError(t, purge.Destroy())
			require.Len(t, runs(), 5)
		})
	}
}

func TestActionWithUnknownInputsIsOnlyPlanned(t *testing.T) {
	purge, runs := declarePurge(t, testprovider.Info().P)
	purge.Up(`{paths: [/a], triggers: [1]}`)
	for _, program := range []string{`{paths: [UNKNOWN], triggers: [1]}`, `{paths: [/a], triggers: [UNKNOWN]}`} {
		_, response, err := purge.Plan(program)
		require.NoError(t, err)
		require.Equal(t, pulumirpc.DiffResponse_DIFF_SOME, response.Changes)
		require.Empty(t, response.Replaces)
		require.True(t, purge.Preview(program).ContainsUnknowns())
	}
	require.Len(t, runs(), 1)
}

func TestActionTriggeredByAnAsset(t *testing.T) {
	purge, _ := declarePurge(t, testprovider.Info().P)
	with := func(text string) resource.PropertyMap {
		asset, err := resource.NewTextAsset(text)
		require.NoError(t, err)
		program := enginetest.Properties(t, `{paths: [/a]}`)
		program["triggers"] = resource.NewProperty(asset)
		return program
	}
	purge.Up(`{paths: [/a]}`).Inputs = with("one")
	purge.RequireSame(with("one"))
	_, response, err := purge.PlanInputs(with("two"))
	require.NoError(t, err)
	require.Equal(t, []string{"triggers"}, response.Diffs)
}

func TestFailedActionIsDueAgain(t *testing.T) {
	purge, runs := declarePurge(t, testprovider.Info().P)
	const failing = `{paths: [/a], workerId: nobody}`
	require.ErrorContains(t, purge.TryUp(failing), "There is no worker nobody")
	require.Empty(t, purge.ID)
	purge.Up(`{paths: [/a]}`)
	for range 2 {
		require.ErrorContains(t, purge.TryUp(failing), "There is no worker nobody")
	}
	purge.Timeout = 0.01
	require.ErrorContains(t, purge.TryUp(`{paths: [/a], delayMs: 600000}`), "ran past its customTimeouts of 0.01 seconds")
	require.Len(t, runs(), 1)
}

func TestActionRejectsBadInputsAndImport(t *testing.T) {
	purge, _ := declarePurge(t, testprovider.Info().P)
	for program, want := range map[string]string{
		`{paths: [a]}`:           "[paths] A path must start with a slash",
		`{paths: [/a], typo: 1}`: "typo",
		`{}`:                     "paths",
	} {
		_, err := purge.Check(program)
		require.ErrorContains(t, err, want)
	}
	purge.ID = "any"
	require.ErrorContains(t, purge.Read(), "nothing to import")
}

func TestActionKeepsSecrets(t *testing.T) {
	purge, runs := declarePurge(t, testprovider.Info().P)
	purge.Up(`{paths: [!secret /hidden-path], triggers: !secret hidden-trigger}`)
	for _, secret := range []string{"hidden-path", "hidden-trigger"} {
		purge.RequireHidden(secret)
	}
	progress := purge.Take(diag.Info)
	require.Len(t, progress, 1)
	require.NotContains(t, progress[0], "hidden-path")
	require.Contains(t, runs()[0], "hidden-path")
}

// echoProvider has one action, whose progress message is its config.
type echoProvider struct {
	provider.Provider
	fields map[string]actionschema.Attribute
}

func (p echoProvider) Actions(context.Context) []func() action.Action {
	return []func() action.Action{func() action.Action { return echoAction{p.fields} }}
}

type echoAction struct {
	fields map[string]actionschema.Attribute
}

func (echoAction) Metadata(_ context.Context, _ action.MetadataRequest, response *action.MetadataResponse) {
	response.TypeName = "testprovider_purge"
}

func (a echoAction) Schema(_ context.Context, _ action.SchemaRequest, response *action.SchemaResponse) {
	response.Schema.Attributes = a.fields
}

func (echoAction) Invoke(_ context.Context, request action.InvokeRequest, response *action.InvokeResponse) {
	response.SendProgress(action.InvokeProgressEvent{Message: request.Config.Raw.String()})
}

func TestActionsFieldsGiveWayToReservedNames(t *testing.T) {
	purge, _ := declarePurge(t, framework.NewProvider(echoProvider{frameworkprovider.New(), map[string]actionschema.Attribute{
		"id": actionschema.StringAttribute{Required: true}, "run_id": actionschema.StringAttribute{Required: true},
		"trigger": actionschema.ListAttribute{Required: true, ElementType: types.StringType},
	}}))
	purge.Up(`{actionId: one, actionRunId: two, actionTriggers: [three], triggers: four}`)
	sent := strings.Join(purge.Take(diag.Info), "")
	require.Regexp(t, `"id":\S+"one".*"run_id":\S+"two".*"trigger":\S+"three"`, sent)
	require.NotContains(t, sent, "four")
}

// unvalidated passes every action's config. The Framework refuses any value in an action's write-only field.
type unvalidated struct {
	tfshim.Provider
	tfshim.ActionRunner
}

func (unvalidated) ValidateActionConfig(context.Context, *tfprotov6.ValidateActionConfigRequest) (*tfprotov6.ValidateActionConfigResponse, error) {
	return &tfprotov6.ValidateActionConfigResponse{}, nil
}

func TestWriteOnlyFieldOfAnActionIsSentAndHidden(t *testing.T) {
	p := framework.NewProvider(echoProvider{frameworkprovider.New(), map[string]actionschema.Attribute{
		"key": actionschema.StringAttribute{Required: true, WriteOnly: true},
	}})
	purge, _ := declarePurge(t, unvalidated{p, p.(tfshim.ActionRunner)})
	for _, key := range []string{"hunter2-key", "hunter3-key"} {
		purge.Up(`{key: ` + key + `}`).RequireHidden(key)
		require.Regexp(t, `"key":\S+"\[secret\]"`, strings.Join(purge.Take(diag.Info), ""))
	}
}

func TestStrategyThatCannotNameAnActionLeavesItOut(t *testing.T) {
	described := &info.Provider{P: testprovider.Info().P, Name: "testprovider"}
	require.NoError(t, described.ComputeTokens(tokens.KnownModules("testprovider_", "", []string{"dist", "work", "var", "tok"}, tokens.MakeStandard("testprovider"))))
	require.NotEmpty(t, described.Resources)
	require.Empty(t, described.Actions)
}
