//go:build linux

package bench

import (
	"encoding/json"
	"flag"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"syscall"
	"time"

	sdkschema "github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"
	"github.com/pulumi/pulumi/pkg/v3/codegen/schema"
	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"
	"github.com/stretchr/testify/require"

	"github.com/trestle-iac/trestle/internal/gen/docs"
	"github.com/trestle-iac/trestle/internal/testing/livetest"
	"github.com/trestle-iac/trestle/pkg/tfbridge/info"
	"github.com/trestle-iac/trestle/pkg/tfbridge/tokens"
	"github.com/trestle-iac/trestle/pkg/tfgen"
	"github.com/trestle-iac/trestle/pkg/tfshim/sdkv2"
)

var (
	azureFlag     = flag.String("azure", "", "the Azure provider's binary")
	azureDocsFlag = flag.String("azure-docs", "", "the folder of the Azure provider's source")
)

// docsTables measures the generation of a schema with its docs and examples.
func (s *session) docsTables() {
	if *profileFlag {
		return
	}
	t := s.table(nil, "Work", "Time", "CPU time", "Peak", "Resources described", "Examples converted", "Target", "Holds")
	if s.wants("docs/openstack") {
		s.openStackDocsRow(t)
	}
	if s.wants("docs/azure") {
		s.azureDocsRow(t)
	}
	if s.wants("docs/growth") {
		s.docsGrowthRow()
	}
}

func (s *session) openStackDocsRow(t *table) {
	const module = "github.com/terraform-provider-openstack/terraform-provider-openstack/v3"
	source := livetest.Run(s, exec.Command("go", "list", "-C", filepath.Join(livetest.Root(), "examples/openstack"), "-m", "-f", "{{.Dir}}", module))
	out := s.TempDir()
	generate := exec.Command(livetest.Build(s, "examples/openstack/cmd/pulumi-tfgen-openstack"), "schema", "--out", out)
	s.forgetOwnPeak()
	start := time.Now()
	livetest.Run(s, generate)
	state := generate.ProcessState
	taken := sample{
		wall: milliseconds(time.Since(start)), cpu: milliseconds(state.UserTime() + state.SystemTime()),
		peak: float64(state.SysUsage().(*syscall.Rusage).Maxrss) * 1024 / 1e6,
	}
	text, err := os.ReadFile(filepath.Join(out, "schema.json"))
	require.NoError(s, err)
	described, converted := s.docsShares(text, filepath.Join(strings.TrimSpace(source), "docs"))
	t.add("docs/openstack", "`pulumi-tfgen-openstack schema`", duration(taken.wall), duration(taken.cpu), megabytes(taken.peak),
		described.String(), converted.String(), "60 s", verdict(taken.wall < milliseconds(time.Minute)))
}

func (s *session) azureDocsRow(t *table) {
	const work, target = "Start to end of GetSchema with `--docs`, empty cache", "300 s, 2000 MB, 95% described, 90% converted"
	if *azureFlag == "" || *azureDocsFlag == "" {
		t.add("docs/azure", work, "", "", "", "", "", target, "needs `AZURE` and `AZURE_DOCS`")
		return
	}
	p := s.start(livetest.Build(s, "cmd/pulumi-resource-trestle"))
	defer p.stop()
	var response *pulumirpc.GetSchemaResponse
	taken := observe(p, func() error {
		_, err := p.Parameterize(s.Context(), &pulumirpc.ParameterizeRequest{Parameters: &pulumirpc.ParameterizeRequest_Args{
			Args: &pulumirpc.ParameterizeRequest_ParametersArgs{Args: []string{*azureFlag, "--docs", *azureDocsFlag}},
		}})
		if err == nil {
			response, err = p.GetSchema(s.Context(), &pulumirpc.GetSchemaRequest{})
		}
		return err
	})
	if !s.succeeded("docs/azure", taken) {
		return
	}
	described, converted := s.docsShares([]byte(response.GetSchema()), filepath.Join(*azureDocsFlag, "website/docs"))
	holds := taken.wall < milliseconds(5*time.Minute) && taken.peak+taken.childPeak < 2000 && described.ratio() >= 0.95 && converted.ratio() >= 0.9
	t.add("docs/azure", work, duration(taken.wall), duration(cpuTime(p.pid)), megabytes(taken.peak)+", child "+childPeak(taken),
		described.String(), converted.String(), target, verdict(holds))
}

// cpuTime returns the milliseconds that a running process has computed for. Linux counts them in hundredths of a second.
func cpuTime(pid int) float64 {
	var user, system float64
	_, _ = fmt.Sscan(procField(fmt.Sprintf("/proc/%d/stat", pid), `\) (?:\S+ ){11}(\d+ \d+)`), &user, &system)
	return 10 * (user + system)
}

type share struct{ part, whole int }

func (s share) ratio() float64 { return float64(s.part) / float64(s.whole) }
func (s share) String() string {
	return fmt.Sprintf("%d of %d (%.1f%%)", s.part, s.whole, 100*s.ratio())
}

// docsShares counts from the schema and the pages themselves, and not from what the generator says of its work.
func (s *session) docsShares(schemaJSON []byte, pages string) (described, converted share) {
	var spec schema.PackageSpec
	require.NoError(s, json.Unmarshal(schemaJSON, &spec))
	for _, resource := range spec.Resources {
		if described.whole++; resource.Description != "" {
			described.part++
		}
		converted.part += strings.Count(resource.Description, docs.ChooserStart)
	}
	for _, function := range spec.Functions {
		converted.part += strings.Count(function.Description, docs.ChooserStart)
	}
	for _, folder := range []string{"r", "d", "resources", "data-sources", "ephemeral-resources", "functions", "actions"} {
		names, err := fs.Glob(os.DirFS(pages), folder+"/*")
		require.NoError(s, err)
		for _, name := range names {
			page, err := os.ReadFile(filepath.Join(pages, name))
			require.NoError(s, err)
			docs.ReplaceHCL(string(page), func(string) string { converted.whole++; return "" })
		}
	}
	require.Positive(s, converted.whole, "%s has no examples", pages)
	return described, converted
}

// docsGrowthRow generates packages of two sizes whose pages are alike.
func (s *session) docsGrowthRow() {
	const few, many, tolerance = 100, 1000, 1.2
	samples := interleave(3, 0, s.pagesContender(few), s.pagesContender(many))
	if !s.succeeded("docs/growth", samples...) {
		return
	}
	small, large := samples[0], samples[1]
	s.table(nil, "Pages", "CPU time for a page", "Growth", "Allocated for a page", "Growth", "Within 1.2x").add("docs/growth",
		fmt.Sprint(few, " to ", many), figure(small.cpu)+" to "+duration(large.cpu), ratio(large.cpu, small.cpu),
		figure(small.allocated)+" to "+megabytes(large.allocated), ratio(large.allocated, small.allocated),
		verdict(large.cpu < tolerance*small.cpu && large.allocated < tolerance*small.allocated))
}

const growthPage = "# %[1]s\n\nManages a thing, like `%[2]s`.\n\n## Example Usage\n\n```hcl\n" + `resource "%[2]s" "parent" {
  display_name = "parent"
}

resource "%[1]s" "child" {
  display_name = "child of ${%[2]s.parent.id}"
  rule {
    max_size = 3
  }
}
` + "```\n\n## Argument Reference\n\n* `display_name` - (Required) The name. See `max_size`.\n\n" +
	"A `rule` block supports:\n\n* `max_size` - (Optional) The size.\n"

// pagesContender returns the cost of one page, in a package that has a number of them.
func (s *session) pagesContender(pages int) contender {
	folder, resources := filepath.Join(s.TempDir(), "resources"), map[string]*sdkschema.Resource{}
	require.NoError(s, os.Mkdir(folder, 0o700))
	for i := range pages {
		name, other := fmt.Sprint("bench_thing", i), fmt.Sprint("bench_thing", (i+1)%pages)
		require.NoError(s, os.WriteFile(filepath.Join(folder, name+".md"), fmt.Appendf(nil, growthPage, name, other), 0o600))
		rule := &sdkschema.Resource{Schema: map[string]*sdkschema.Schema{"max_size": {Type: sdkschema.TypeInt, Optional: true}}}
		resources[name] = &sdkschema.Resource{Schema: map[string]*sdkschema.Schema{
			"display_name": {Type: sdkschema.TypeString, Required: true}, "rule": {Type: sdkschema.TypeList, Optional: true, Elem: rule},
		}}
	}
	provider := info.Provider{
		P: sdkv2.NewProvider(&sdkschema.Provider{ResourcesMap: resources}), Name: "bench", UpstreamRepoPath: filepath.Dir(folder),
	}
	provider.MustComputeTokens(tokens.SingleModule("bench_", "index", tokens.MakeStandard("bench")))
	return func() sample {
		var before, after runtime.MemStats
		runtime.GC()
		runtime.ReadMemStats(&before)
		start := cpuTime(os.Getpid())
		spec, err := tfgen.GenerateSchema(provider, nil)
		cpu := cpuTime(os.Getpid()) - start
		runtime.ReadMemStats(&after)
		for token, resource := range spec.Resources {
			if !strings.Contains(resource.Description, "```go\n") {
				err = fmt.Errorf("%s has no example in Go", token)
			}
		}
		return sample{cpu: cpu / float64(pages), allocated: float64(after.TotalAlloc-before.TotalAlloc) / 1e6 / float64(pages), err: err}
	}
}
