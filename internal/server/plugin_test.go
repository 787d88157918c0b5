package server_test

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/hashicorp/terraform-plugin-log/tflog"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"
	"github.com/pulumi/pulumi/sdk/v3/go/common/diag"
	"github.com/pulumi/pulumi/sdk/v3/go/common/tokens"
	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"
	"github.com/stretchr/testify/require"
	"google.golang.org/protobuf/types/known/emptypb"

	"github.com/trestle-iac/trestle/internal/server"
	"github.com/trestle-iac/trestle/internal/testing/enginetest"
	"github.com/trestle-iac/trestle/pkg/tfbridge/info"
	"github.com/trestle-iac/trestle/pkg/tfshim/sdkv2"
)

func TestHandshakeAndConfigureAgree(t *testing.T) {
	s := enginetest.New(t, newCloud(t).sdk(sdkThing())).Server
	handshake, err := s.Handshake(t.Context(), &pulumirpc.ProviderHandshakeRequest{})
	require.NoError(t, err)
	configured, err := s.Configure(t.Context(), &pulumirpc.ConfigureRequest{})
	require.NoError(t, err)
	require.True(t, handshake.GetAcceptSecrets() && configured.GetAcceptSecrets() && configured.GetSupportsPreview())
	require.True(t, handshake.GetSupportsAutonamingConfiguration() && configured.GetSupportsAutonamingConfiguration())
	require.False(t, handshake.GetAcceptOutputs() || configured.GetAcceptOutputs())

	plugin, err := s.GetPluginInfo(t.Context(), &emptypb.Empty{})
	require.NoError(t, err)
	require.Equal(t, "1.2.3", plugin.GetVersion())
}

func TestAPluginWithoutAProviderSaysHowToAddOne(t *testing.T) {
	s := server.New(server.Options{Package: server.Package{Name: "trestle"}})
	_, err := s.GetSchema(t.Context(), &pulumirpc.GetSchemaRequest{})
	require.ErrorContains(t, err, "pulumi package add")
	_, err = s.Check(t.Context(), &pulumirpc.CheckRequest{Urn: string(enginetest.URN(thingToken, "web"))})
	require.ErrorContains(t, err, "pulumi package add")
	_, err = s.Cancel(t.Context(), &emptypb.Empty{})
	require.NoError(t, err)
}

func TestMappings(t *testing.T) {
	forBoth(t, func(t *testing.T, _ *cloud, p *info.Provider) {
		s := enginetest.New(t, p).Server
		for key, want := range map[string][]string{"terraform": {"acme"}, "tf": {"acme"}, "other": nil} {
			mappings, err := s.GetMappings(t.Context(), &pulumirpc.GetMappingsRequest{Key: key})
			require.NoError(t, err)
			require.Equal(t, want, mappings.GetProviders())
		}
		for request, served := range map[[2]string]bool{{"terraform", ""}: true, {"terraform", "acme"}: true, {"terraform", "other"}: false, {"other", ""}: false} {
			mapping, err := s.GetMapping(t.Context(), &pulumirpc.GetMappingRequest{Key: request[0], Provider: request[1]})
			require.NoError(t, err)
			if !served {
				require.Empty(t, mapping.GetData())
				continue
			}
			var data struct {
				Resources map[string]struct{ Tok string }
			}
			require.NoError(t, json.Unmarshal(mapping.GetData(), &data))
			require.Equal(t, "acme "+thingToken, mapping.GetProvider()+" "+data.Resources[thingName].Tok)
		}
	})
}

func TestProviderLogsAreShownAsTFLogAsks(t *testing.T) {
	type shown struct{ debug, info, warning string }
	eachForBoth(t, map[string]struct {
		level string
		shown
	}{
		"by default": {"", shown{debug: "[DEBUG] d|[INFO] i|[WARN] w"}},
		"warnings":   {"WARN", shown{debug: "[DEBUG] d|[INFO] i", warning: "[WARN] w"}},
		"everything": {"trace", shown{info: "[TRACE] t|[DEBUG] d|[INFO] i", warning: "[WARN] w"}},
	}, func(t *testing.T, c *cloud, p *info.Provider, tc struct {
		level string
		shown
	}) {
		t.Setenv("TF_LOG", tc.level)
		c.on("create", func(ctx context.Context) error {
			tflog.Trace(ctx, "t")
			tflog.Debug(ctx, "d")
			tflog.Info(ctx, "i")
			tflog.Warn(ctx, "w")
			return nil
		})
		r := declare(t, p).Up("{}")
		taken := func(severity diag.Severity) string { return strings.Join(r.Take(severity), "|") }
		require.Equal(t, tc.shown, shown{taken(diag.Debug), taken(diag.Info), taken(diag.Warning)})
	})
}

func TestOnlyTheResourcesInUseAreBuilt(t *testing.T) {
	c, built := newCloud(t), map[string]int{}
	served := &schema.Provider{ResourcesMap: map[string]*schema.Resource{}}
	p := &info.Provider{Name: "acme", Resources: map[string]*info.Resource{}}
	for i := range 1500 {
		name := fmt.Sprint("acme_r", i)
		served.ResourcesMap[name] = c.sdkResource(nil)
		served.ResourcesMap[name].SchemaFunc = func() map[string]*schema.Schema {
			built[name]++
			return fields{"name": text()}
		}
		p.Resources[name] = &info.Resource{Tok: tokens.Type(fmt.Sprint("acme:index:R", i))}
	}
	p.P = sdkv2.NewProvider(served)
	p.SetAutonaming(63, "-")
	e := enginetest.Start(t, p, "{}")
	require.Empty(t, built)
	require.NoError(t, e.Declare("acme:index:R7", "web").Up("{}").Destroy())
	require.Equal(t, []string{"acme_r7"}, slices.Collect(maps.Keys(built)))
}

// Each operation waits until all the resources are in it, so none can be holding a lock that the others need.
func TestParallelOperationsOn64Resources(t *testing.T) {
	const n = 64
	forBoth(t, func(t *testing.T, c *cloud, p *info.Provider) {
		arrived := map[string]*sync.WaitGroup{}
		for operation := range operations {
			arrived[operation] = &sync.WaitGroup{}
			arrived[operation].Add(n)
		}
		c.during = func(ctx context.Context, operation string) error {
			tflog.Info(ctx, operation)
			if all := arrived[operation]; all != nil {
				all.Done()
				all.Wait()
			}
			return nil
		}
		p.SetAutonaming(63, "-")
		p.DataSources = map[string]*info.DataSource{thingName: {Tok: lookupToken}}
		e := enginetest.Start(t, p, "{apiKey: hunter2}")

		results := make([]string, n)
		var running sync.WaitGroup
		for i := range n {
			running.Go(func() {
				program := func(port int) string {
					return fmt.Sprintf("{password: secret-%d, rules: [{name: z, port: %d}, {name: a}], login: {pinWo: p}}", i, port)
				}
				r := e.Declare(thingToken, fmt.Sprint("web", i))
				r.Preview(program(i))
				shown := r.Up(program(i)).Diff(program(i + 1))
				drift := r.Up(program(i + 1)).Refresh()
				found, err := e.Invoke(lookupToken, fmt.Sprintf("{name: n%d}", i))
				results[i] = fmt.Sprint(shown, drift, r.Output("password"), " ", enginetest.Text(found["name"]), " ", err, r.Destroy())
			})
		}
		running.Wait()
		for i, result := range results {
			require.Equal(t, fmt.Sprintf("[~ rules[0].port: %d => %d] []!secret secret-%[1]d n%[1]d <nil> <nil>", i, i+1), result)
		}
	})
}
