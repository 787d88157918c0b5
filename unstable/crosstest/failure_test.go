package crosstest

import (
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/hashicorp/terraform-plugin-framework/provider"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// verdict keeps the message with which a test would fail.
type verdict struct {
	testing.TB
	message string
}

func (v *verdict) Errorf(format string, args ...any) { v.message = fmt.Sprintf(format, args...) }
func (v *verdict) Fatal(args ...any)                 { v.Fatalf("%s", fmt.Sprint(args...)) }

func (v *verdict) Fatalf(format string, args ...any) {
	v.Errorf(format, args...)
	runtime.Goexit()
}

// failure replays steps against the text of a recording, and returns why that fails.
func failure(t *testing.T, recorded string, subject Subject, steps ...Step) string {
	t.Setenv(recordVariable, "")
	file := filepath.Join(t.TempDir(), "recording.txt")
	record(t, file, recorded)
	v, done := &verdict{TB: t}, make(chan struct{})
	go func() {
		defer close(done)
		Replay(v, file, subject, steps...)
	}()
	<-done
	return v.message
}

func TestAnyDepartureFromTheRecordingFails(t *testing.T) {
	const name = "absent_list_block"
	data, err := os.ReadFile(recording(name))
	require.NoError(t, err)
	s, recorded := sdkScenarios[name], string(data)
	require.Empty(t, failure(t, recorded, s.subject, s.steps...))
	for name, test := range map[string]struct{ recorded, want string }{
		"null for empty":   {strings.Replace(recorded, "rule=[]", "rule=null", 1), "Trestle differs"},
		"another action":   {strings.Replace(recorded, "= update", "= replace", 1), "OpenTofu: 2 apply = replace"},
		"a further step":   {recorded + "7 apply = create\n", "Trestle:  (nothing more)"},
		"nothing recorded": {"", "OpenTofu: (nothing more)"},
		"no transcript":    {"<<<<<<< HEAD\n", "line 1 is not of the form"},
		"a bad reference":  {"1 apply = ^1\n", "^1 is not an earlier line"},
	} {
		assert.Contains(t, failure(t, test.recorded, s.subject, s.steps...), test.want, name)
	}
}

func TestACaseThatComparesNothingFails(t *testing.T) {
	for _, action := range []string{"error", "crash"} {
		assert.Contains(t, failure(t, "1 apply = "+action+"\n", sdk(port()), Apply(`prot = "1"`)), "no step succeeded", action)
	}
}

func TestAnEndingMustBeAskedFor(t *testing.T) {
	const name = "ignoring_a_flattened_element_ends_the_case"
	data, err := os.ReadFile(recording(name))
	require.NoError(t, err)
	s, ignoring := sdkScenarios[name], Apply(`rule { port = "1" }`, `rule[0]`)
	assert.Empty(t, failure(t, string(data), s.subject, Apply(``), EndIfRewritten(ignoring)))
	assert.Contains(t, failure(t, string(data), s.subject, Apply(``), ignoring), "the case ended early: nothing is compared from step 2 apply on")
	assert.Contains(t, failure(t, string(data), s.subject, Apply(``), ignoring, EndIfRewritten(ignoring)), "the case ended early")
}

func TestAMistakenCaseIsRefused(t *testing.T) {
	bare, whole := sdk(port()), configured(nil, "")
	const noSubject, noResource, noCloud = "there is no resource to test", `the provider has no resource "a_b"`, "backend with Do"
	for name, test := range map[string]struct {
		subject Subject
		steps   []Step
		want    string
	}{
		"the zero subject":          {Subject{}, nil, noSubject},
		"a nil resource":            {SDKv2(nil), nil, noSubject},
		"no SDKv2 constructor":      {SDKv2Provider(nil, "a_b", ""), nil, noSubject},
		"no Framework constructor":  {FrameworkProvider(nil, "a_b", ""), nil, noSubject},
		"a nil SDKv2 provider":      {SDKv2Provider(func() *schema.Provider { return nil }, "a_b", ""), []Step{Apply(``)}, noResource},
		"a nil Framework provider":  {FrameworkProvider(func() provider.Provider { return nil }, "a_b", ""), []Step{Apply(``)}, noResource},
		"an upgrade to nothing":     {bare, []Step{Apply(``), Upgrade(Subject{})}, "step 2: " + noSubject},
		"the zero step":             {bare, []Step{{}}, "step 1: the zero Step"},
		"nothing to do":             {bare, []Step{Do(nil)}, "Do is nil"},
		"an ending with no cause":   {bare, []Step{EndIfRewritten(Apply(``))}, "ignores no changes"},
		"bad HCL":                   {bare, []Step{Apply(`port = `)}, "step 1: config:1"},
		"an unknown in an apply":    {bare, []Step{Apply(`port = local.unknown`)}, "only a Preview"},
		"unknown drift":             {bare, []Step{Drift(`port = local.unknown`)}, "only a Preview"},
		"drift in a whole provider": {whole, []Step{Drift(`port = "1"`)}, noCloud},
		"a failure in one":          {whole, []Step{FailNext()}, noCloud},
		"a loss after an upgrade":   {bare, []Step{Upgrade(whole), Vanish()}, noCloud},
	} {
		assert.Contains(t, failure(t, "", test.subject, test.steps...), test.want, name)
	}
}
