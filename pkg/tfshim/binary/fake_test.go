package binary

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"log"
	"net"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/hashicorp/terraform-plugin-go/tfprotov5"
	"github.com/hashicorp/terraform-plugin-go/tfprotov5/tf5server"
	p6 "github.com/hashicorp/terraform-plugin-go/tfprotov6"
	"github.com/hashicorp/terraform-plugin-go/tfprotov6/tf6server"
	"github.com/hashicorp/terraform-plugin-go/tftypes"
	"github.com/hashicorp/terraform-plugin-log/tflog"
	"github.com/hashicorp/terraform-plugin-mux/tf6to5server"
	"github.com/stretchr/testify/require"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
)

// TestMain lets the test binary stand in for a provider, or for a plugin that runs one, by the name it is run under.
func TestMain(m *testing.M) {
	name := filepath.Base(os.Args[0])
	server := &fake{old: strings.HasSuffix(name, "old"), stopped: make(chan struct{})}
	var err error
	switch name {
	case "terraform-provider-six":
		server.nested = true
		err = tf6server.Serve("example.test/x/six", func() p6.ProviderServer { return server })
	case "terraform-provider-five", "terraform-provider-old":
		downgraded, _ := tf6to5server.DowngradeServer(context.Background(), func() p6.ProviderServer { return server })
		server.schemaCalls.Store(0)
		err = tf5server.Serve("example.test/x/five", func() tfprotov5.ProviderServer {
			return fake5{downgraded, downgraded.(tfprotov5.ActionServer), downgraded.(tfprotov5.ListResourceServer), server}
		})
	case "terraform-provider-bare":
		serveBare(server)
	case "plugin":
		var p Provider
		if p, err = Open(os.Args[1], Options{}); err == nil {
			_, err = act(p, "dial "+os.Args[2])
		}
	default:
		os.Exit(m.Run())
	}
	if err != nil {
		log.Fatal(err)
	}
}

// link gives the test binary another name, and the test a cache of its own.
func link(t *testing.T, name string) string {
	t.Helper()
	t.Setenv("TRESTLE_CACHE_DIR", t.TempDir())
	self, err := os.Executable()
	require.NoError(t, err)
	path := filepath.Join(t.TempDir(), name)
	require.NoError(t, os.Symlink(self, path))
	return path
}

func open(t *testing.T, path string, options Options) *provider {
	t.Helper()
	p, err := Open(path, options)
	require.NoError(t, err)
	t.Cleanup(p.Close)
	return p.(*provider)
}

// fake answers the exchanges, and does what act asks. An old one has neither identities, lists nor capabilities.
type fake struct {
	p6.ProviderServer
	old, nested bool
	schemaCalls atomic.Int32
	stopped     chan struct{}
}

// fake5 makes up for what tf6to5server drops: the capabilities, and the options of a listing.
type fake5 struct {
	tfprotov5.ProviderServer
	tfprotov5.ActionServer
	lists tfprotov5.ListResourceServer
	fake  *fake
}

func (f fake5) GetProviderSchema(ctx context.Context, r *tfprotov5.GetProviderSchemaRequest) (*tfprotov5.GetProviderSchemaResponse, error) {
	response, err := f.ProviderServer.GetProviderSchema(ctx, r)
	response.ServerCapabilities = &tfprotov5.ServerCapabilities{GetProviderSchemaOptional: !f.fake.old, PlanDestroy: !f.fake.old, GenerateResourceConfig: !f.fake.old}
	return response, err
}

func (f fake5) ValidateListResourceConfig(ctx context.Context, r *tfprotov5.ValidateListResourceConfigRequest) (*tfprotov5.ValidateListResourceConfigResponse, error) {
	return f.lists.ValidateListResourceConfig(context.WithValue(ctx, whole{}, &p6.ValidateListResourceConfigRequest{
		TypeName: r.TypeName, Config: (*p6.DynamicValue)(r.Config),
		IncludeResourceObject: (*p6.DynamicValue)(r.IncludeResourceObject), Limit: (*p6.DynamicValue)(r.Limit),
	}), r)
}

func (f fake5) ListResource(ctx context.Context, r *tfprotov5.ListResourceRequest) (*tfprotov5.ListResourceServerStream, error) {
	return f.lists.ListResource(context.WithValue(ctx, whole{}, &p6.ListResourceRequest{
		TypeName: r.TypeName, Config: (*p6.DynamicValue)(r.Config), IncludeResource: r.IncludeResource, Limit: r.Limit,
	}), r)
}

// whole is the context key of a request as it arrived over protocol 5.
type whole struct{}

// act has the provider do something, and returns its answer.
func act(p Provider, action string) (string, error) {
	response, err := p.CallFunction(context.Background(), &p6.CallFunctionRequest{Name: action})
	if err != nil {
		return "", err
	}
	return string(response.Result.MsgPack), nil
}

func (f *fake) CallFunction(ctx context.Context, r *p6.CallFunctionRequest) (*p6.CallFunctionResponse, error) {
	result := ""
	switch verb, argument, _ := strings.Cut(r.Name, " "); verb {
	case "panic":
		panic("the gearbox is gone")
	case "exit":
		tflog.Debug(ctx, "request body")
		log.Fatal("cannot go on")
	case "log":
		tflog.Trace(ctx, "at trace")
		tflog.Warn(ctx, "at warn", map[string]any{"key": "value"})
		log.Print("[DEBUG] at debug")
		fmt.Println("printed")
	case "env":
		result = os.Getenv(argument)
	case "large":
		result = strings.Repeat("x", 2*len(argument))
	case "count":
		result = fmt.Sprint(f.schemaCalls.Load())
	case "dial":
		conn, err := net.Dial("tcp", argument)
		if err != nil {
			return nil, err
		}
		_, _ = io.ReadAll(conn)
	default:
		return answer[p6.CallFunctionResponse](r)
	}
	return &p6.CallFunctionResponse{Result: packed(result)}, nil
}

func (f *fake) StopProvider(context.Context, *p6.StopProviderRequest) (*p6.StopProviderResponse, error) {
	close(f.stopped)
	return &p6.StopProviderResponse{}, nil
}

func (f *fake) ApplyResourceChange(ctx context.Context, r *p6.ApplyResourceChangeRequest) (*p6.ApplyResourceChangeResponse, error) {
	if r.TypeName != "slow" {
		return answer[p6.ApplyResourceChangeResponse](r)
	}
	tflog.Info(ctx, "applying")
	<-f.stopped
	return &p6.ApplyResourceChangeResponse{NewState: packed("partial")}, nil
}

func (f *fake) GetProviderSchema(ctx context.Context, _ *p6.GetProviderSchemaRequest) (*p6.GetProviderSchemaResponse, error) {
	f.schemaCalls.Add(1)
	tflog.Info(ctx, fmt.Sprint("schema from process ", os.Getpid()))
	rule := &p6.SchemaBlock{Description: "A rule.", Attributes: []*p6.SchemaAttribute{{Name: "port", Type: tftypes.Number, Required: true}}}
	thing := &p6.Schema{Version: 3, Block: &p6.SchemaBlock{
		Attributes: []*p6.SchemaAttribute{
			{Name: "key", Type: tftypes.String, Optional: true, Sensitive: true, WriteOnly: true, Deprecated: true, DeprecationMessage: "No."},
			{Name: "pair", Type: tftypes.Tuple{ElementTypes: []tftypes.Type{tftypes.Bool, tftypes.DynamicPseudoType}}, Computed: true},
		},
		BlockTypes: []*p6.SchemaNestedBlock{
			{TypeName: "ingress", Nesting: p6.SchemaNestedBlockNestingModeList, MinItems: 1, MaxItems: 2, Block: rule},
			{TypeName: "egress", Nesting: p6.SchemaNestedBlockNestingModeSet, Block: rule},
		},
	}}
	if f.nested {
		thing.Block.Attributes = append(thing.Block.Attributes, &p6.SchemaAttribute{
			Name: "by_name", Optional: true, NestedType: &p6.SchemaObject{Nesting: p6.SchemaObjectNestingModeMap, Attributes: rule.Attributes},
		})
	}
	one := map[string]*p6.Schema{"x_rule": {Block: rule}}
	return &p6.GetProviderSchemaResponse{
		ServerCapabilities: &p6.ServerCapabilities{GetProviderSchemaOptional: !f.old, PlanDestroy: !f.old, GenerateResourceConfig: !f.old},
		Provider:           &p6.Schema{Block: rule},
		ResourceSchemas:    map[string]*p6.Schema{"x_thing": thing, "x_rule": {Block: rule}},
		DataSourceSchemas:  one, EphemeralResourceSchemas: one, ListResourceSchemas: one,
		ActionSchemas: map[string]*p6.ActionSchema{"x_rule": {Schema: one["x_rule"]}},
		Functions: map[string]*p6.Function{"join": {
			Summary:           "Joins.",
			Parameters:        []*p6.FunctionParameter{{Name: "separator", Type: tftypes.String, AllowNullValue: true}},
			VariadicParameter: &p6.FunctionParameter{Name: "parts", Type: tftypes.Number},
			Return:            &p6.FunctionReturn{Type: tftypes.String},
		}},
	}, nil
}

var errOld = status.Error(codes.Unimplemented, "unknown method")

func (f *fake) GetMetadata(context.Context, *p6.GetMetadataRequest) (*p6.GetMetadataResponse, error) {
	return nil, errOld
}

func (f *fake) GetResourceIdentitySchemas(context.Context, *p6.GetResourceIdentitySchemasRequest) (*p6.GetResourceIdentitySchemasResponse, error) {
	if f.old {
		return nil, errOld
	}
	return &p6.GetResourceIdentitySchemasResponse{IdentitySchemas: map[string]*p6.ResourceIdentitySchema{"x_thing": {
		Version: 2, IdentityAttributes: []*p6.ResourceIdentitySchemaAttribute{{Name: "arn", Type: tftypes.String, RequiredForImport: true}},
	}}}, nil
}

func (f *fake) ListResource(ctx context.Context, r *p6.ListResourceRequest) (*p6.ListResourceServerStream, error) {
	if f.old {
		return nil, errOld
	}
	if !reflect.DeepEqual(cmp.Or(ctx.Value(whole{}), any(r)), listRequest) {
		return nil, fmt.Errorf("unexpected request %+v", r)
	}
	return &p6.ListResourceServerStream{Results: slices.Values(listResults)}, nil
}

func packed(text string) *p6.DynamicValue { return &p6.DynamicValue{MsgPack: []byte(text)} }

var (
	identity = &p6.ResourceIdentityData{IdentityData: packed("identity")}
	attrPath = tftypes.NewAttributePath().WithAttributeName("a").WithElementKeyInt(0).WithElementKeyString("")
	warnings = []*p6.Diagnostic{{Severity: p6.DiagnosticSeverityWarning, Summary: "s", Detail: "d", Attribute: attrPath}}
	renewAt  = time.Date(2030, 1, 2, 3, 4, 5, 6, time.UTC)

	listRequest = &p6.ListResourceRequest{TypeName: "t", Config: packed("c"), IncludeResource: true, Limit: 7}
	listResults = []p6.ListResourceResult{
		{DisplayName: "one", Resource: packed("r"), Identity: identity, Diagnostics: warnings}, {DisplayName: "two", Identity: identity},
	}
)

// exchanges holds, by RPC, a request that must arrive as it is and the response that must come back as it is.
var exchanges = map[string]struct{ request, response any }{
	"ValidateProviderConfig": {
		&p6.ValidateProviderConfigRequest{Config: packed("c")}, &p6.ValidateProviderConfigResponse{Diagnostics: warnings},
	},
	"ConfigureProvider": {
		&p6.ConfigureProviderRequest{TerraformVersion: "1.2.3", Config: packed("c"), ClientCapabilities: &p6.ConfigureProviderClientCapabilities{DeferralAllowed: true}},
		&p6.ConfigureProviderResponse{Diagnostics: warnings},
	},
	"ValidateResourceConfig": {
		&p6.ValidateResourceConfigRequest{TypeName: "t", Config: packed("c"), ClientCapabilities: &p6.ValidateResourceConfigClientCapabilities{WriteOnlyAttributesAllowed: true}},
		&p6.ValidateResourceConfigResponse{Diagnostics: warnings},
	},
	"UpgradeResourceState": {
		&p6.UpgradeResourceStateRequest{TypeName: "t", Version: 2, RawState: &p6.RawState{Flatmap: map[string]string{"a.#": "0", "b": ""}}},
		&p6.UpgradeResourceStateResponse{UpgradedState: packed("s")},
	},
	"UpgradeResourceIdentity": {
		&p6.UpgradeResourceIdentityRequest{TypeName: "t", Version: 2, RawIdentity: &p6.RawState{JSON: []byte("{}")}},
		&p6.UpgradeResourceIdentityResponse{UpgradedIdentity: identity},
	},
	"ReadResource": {
		&p6.ReadResourceRequest{TypeName: "t", CurrentState: packed("s"), Private: []byte("p"), ProviderMeta: packed("m"), CurrentIdentity: identity, ClientCapabilities: &p6.ReadResourceClientCapabilities{DeferralAllowed: true}},
		&p6.ReadResourceResponse{NewState: packed("n"), Private: []byte("q"), NewIdentity: identity, Deferred: &p6.Deferred{Reason: p6.DeferredReasonAbsentPrereq}},
	},
	"PlanResourceChange": {
		&p6.PlanResourceChangeRequest{TypeName: "t", PriorState: packed("s"), ProposedNewState: packed("n"), Config: packed("c"), PriorPrivate: []byte("p"), PriorIdentity: identity},
		&p6.PlanResourceChangeResponse{PlannedState: packed("n"), RequiresReplace: []*tftypes.AttributePath{attrPath}, PlannedPrivate: []byte("q"), UnsafeToUseLegacyTypeSystem: true, PlannedIdentity: identity},
	},
	"ApplyResourceChange": {
		&p6.ApplyResourceChangeRequest{TypeName: "t", PriorState: packed("s"), PlannedState: packed("n"), Config: packed("c"), PlannedPrivate: []byte("p"), PlannedIdentity: identity},
		&p6.ApplyResourceChangeResponse{NewState: packed("n"), Private: []byte("q"), UnsafeToUseLegacyTypeSystem: true, NewIdentity: identity, Diagnostics: warnings},
	},
	"ValidateActionConfig": {
		&p6.ValidateActionConfigRequest{ActionType: "t", Config: packed("c")}, &p6.ValidateActionConfigResponse{Diagnostics: warnings},
	},
	"PlanAction": {&p6.PlanActionRequest{ActionType: "t", Config: packed("c")}, &p6.PlanActionResponse{Diagnostics: warnings}},
	"GenerateResourceConfig": {
		&p6.GenerateResourceConfigRequest{TypeName: "t", State: packed("s")},
		&p6.GenerateResourceConfigResponse{Config: packed("c")},
	},
	"ImportResourceState": {
		&p6.ImportResourceStateRequest{TypeName: "t", ID: "i", Identity: identity},
		&p6.ImportResourceStateResponse{ImportedResources: []*p6.ImportedResource{{TypeName: "t", State: packed("s"), Private: []byte("p"), Identity: identity}}},
	},
	"ValidateDataResourceConfig": {
		&p6.ValidateDataResourceConfigRequest{TypeName: "t", Config: packed("c")}, &p6.ValidateDataResourceConfigResponse{Diagnostics: warnings},
	},
	"ReadDataSource": {
		&p6.ReadDataSourceRequest{TypeName: "t", Config: packed("c")}, &p6.ReadDataSourceResponse{State: &p6.DynamicValue{JSON: []byte("{}")}},
	},
	"ValidateEphemeralResourceConfig": {
		&p6.ValidateEphemeralResourceConfigRequest{TypeName: "t", Config: packed("c")}, &p6.ValidateEphemeralResourceConfigResponse{Diagnostics: warnings},
	},
	"OpenEphemeralResource": {
		&p6.OpenEphemeralResourceRequest{TypeName: "t", Config: packed("c")},
		&p6.OpenEphemeralResourceResponse{Result: packed("r"), Private: []byte("p"), RenewAt: renewAt},
	},
	"RenewEphemeralResource": {
		&p6.RenewEphemeralResourceRequest{TypeName: "t", Private: []byte("p")}, &p6.RenewEphemeralResourceResponse{Private: []byte("q")},
	},
	"CloseEphemeralResource": {
		&p6.CloseEphemeralResourceRequest{TypeName: "t", Private: []byte("p")}, &p6.CloseEphemeralResourceResponse{Diagnostics: warnings},
	},
	"ValidateListResourceConfig": {
		&p6.ValidateListResourceConfigRequest{TypeName: "t", Config: packed("c"), IncludeResourceObject: packed("i"), Limit: packed("l")},
		&p6.ValidateListResourceConfigResponse{Diagnostics: warnings},
	},
	"CallFunction": {
		&p6.CallFunctionRequest{Name: "f", Arguments: []*p6.DynamicValue{packed("a"), packed("b")}},
		&p6.CallFunctionResponse{Error: &p6.FunctionError{Text: "bad", FunctionArgument: new(int64(0))}},
	},
}

func answer[Response any](request any) (*Response, error) {
	for _, exchange := range exchanges {
		if response, ok := exchange.response.(*Response); ok && reflect.DeepEqual(request, exchange.request) {
			return response, nil
		}
	}
	return nil, fmt.Errorf("unexpected request %+v", request)
}

func (f *fake) ValidateListResourceConfig(ctx context.Context, r *p6.ValidateListResourceConfigRequest) (*p6.ValidateListResourceConfigResponse, error) {
	if f.old {
		return nil, errOld
	}
	return answer[p6.ValidateListResourceConfigResponse](cmp.Or(ctx.Value(whole{}), any(r)))
}

func (*fake) ValidateProviderConfig(_ context.Context, r *p6.ValidateProviderConfigRequest) (*p6.ValidateProviderConfigResponse, error) {
	return answer[p6.ValidateProviderConfigResponse](r)
}

func (*fake) ConfigureProvider(_ context.Context, r *p6.ConfigureProviderRequest) (*p6.ConfigureProviderResponse, error) {
	return answer[p6.ConfigureProviderResponse](r)
}

func (*fake) ValidateResourceConfig(_ context.Context, r *p6.ValidateResourceConfigRequest) (*p6.ValidateResourceConfigResponse, error) {
	return answer[p6.ValidateResourceConfigResponse](r)
}

func (*fake) UpgradeResourceState(_ context.Context, r *p6.UpgradeResourceStateRequest) (*p6.UpgradeResourceStateResponse, error) {
	return answer[p6.UpgradeResourceStateResponse](r)
}

func (*fake) UpgradeResourceIdentity(_ context.Context, r *p6.UpgradeResourceIdentityRequest) (*p6.UpgradeResourceIdentityResponse, error) {
	return answer[p6.UpgradeResourceIdentityResponse](r)
}

func (*fake) ReadResource(_ context.Context, r *p6.ReadResourceRequest) (*p6.ReadResourceResponse, error) {
	return answer[p6.ReadResourceResponse](r)
}

func (*fake) PlanResourceChange(_ context.Context, r *p6.PlanResourceChangeRequest) (*p6.PlanResourceChangeResponse, error) {
	return answer[p6.PlanResourceChangeResponse](r)
}

func (*fake) GenerateResourceConfig(_ context.Context, r *p6.GenerateResourceConfigRequest) (*p6.GenerateResourceConfigResponse, error) {
	return answer[p6.GenerateResourceConfigResponse](r)
}

func (*fake) ImportResourceState(_ context.Context, r *p6.ImportResourceStateRequest) (*p6.ImportResourceStateResponse, error) {
	return answer[p6.ImportResourceStateResponse](r)
}

func (*fake) ValidateDataResourceConfig(_ context.Context, r *p6.ValidateDataResourceConfigRequest) (*p6.ValidateDataResourceConfigResponse, error) {
	return answer[p6.ValidateDataResourceConfigResponse](r)
}

func (*fake) ReadDataSource(_ context.Context, r *p6.ReadDataSourceRequest) (*p6.ReadDataSourceResponse, error) {
	return answer[p6.ReadDataSourceResponse](r)
}

func (*fake) ValidateEphemeralResourceConfig(_ context.Context, r *p6.ValidateEphemeralResourceConfigRequest) (*p6.ValidateEphemeralResourceConfigResponse, error) {
	return answer[p6.ValidateEphemeralResourceConfigResponse](r)
}

func (*fake) OpenEphemeralResource(_ context.Context, r *p6.OpenEphemeralResourceRequest) (*p6.OpenEphemeralResourceResponse, error) {
	return answer[p6.OpenEphemeralResourceResponse](r)
}

func (*fake) RenewEphemeralResource(_ context.Context, r *p6.RenewEphemeralResourceRequest) (*p6.RenewEphemeralResourceResponse, error) {
	return answer[p6.RenewEphemeralResourceResponse](r)
}

func (*fake) CloseEphemeralResource(_ context.Context, r *p6.CloseEphemeralResourceRequest) (*p6.CloseEphemeralResourceResponse, error) {
	return answer[p6.CloseEphemeralResourceResponse](r)
}
