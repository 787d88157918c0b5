// Package crosstest checks that a provider cannot tell Trestle from Terraform. It takes one resource through the same
// steps under OpenTofu and under Trestle, and compares what the provider saw and what each tool decided.
//
// Configurations are written once, in HCL, and translated for Pulumi. In a Preview, local.unknown is an unknown value.
package crosstest

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/trestle-iac/trestle/internal/textfile"
	"github.com/trestle-iac/trestle/unstable/crosstest/internal/harness"
)

// recordVariable makes Replay write its recording afresh.
const recordVariable = "CROSSTEST_RECORD"

const maxRecordingSize = 64 << 20

// Run runs the steps under the tofu on PATH and then under Trestle, and fails the test on any difference.
//
// It returns what was decided in each command, such as "create same update same". The second and fourth words there
// are the plans that follow each Apply, Import and Refresh. The others are replace, delete and error.
//
// A case that ends early fails the test, unless OpenTofu itself has no answer or the step asks for that ending with
// EndIfRewritten. The last word then says why: crash, forgotten, mixed, rounded or rewritten. docs/fidelity.md
// explains each.
func Run(t testing.TB, subject Subject, steps ...Step) string {
	t.Helper()
	c := validCase(t, subject, steps)
	return compare(t, c, underOpenTofu(t, c))
}

// Replay is Run with OpenTofu's side read from a file, so that it needs only Go.
// With CROSSTEST_RECORD=1 in the environment, it first runs OpenTofu and writes the file.
func Replay(t testing.TB, file string, subject Subject, steps ...Step) string {
	t.Helper()
	c := validCase(t, subject, steps)
	if os.Getenv(recordVariable) == "1" {
		record(t, file, underOpenTofu(t, c).String())
	}
	text, err := textfile.Read(file, maxRecordingSize)
	if err != nil {
		t.Fatalf("%v\nRecord it by running the test with %s=1 and tofu on PATH.", err, recordVariable)
	}
	recorded, err := harness.ParseTranscript(string(text))
	if err != nil {
		t.Fatalf("%s: %v", file, err)
	}
	return compare(t, c, recorded)
}

func newCase(subject Subject, steps []Step) harness.Case {
	c := harness.Case{Subject: subject.subject}
	for _, s := range steps {
		c.Steps = append(c.Steps, s.step)
	}
	return c
}

func validCase(t testing.TB, subject Subject, steps []Step) harness.Case {
	t.Helper()
	c := newCase(subject, steps)
	if err := validate(c); err != nil {
		t.Fatal(err)
	}
	return c
}

func underOpenTofu(t testing.TB, c harness.Case) harness.Transcript {
	t.Helper()
	transcripts, err := harness.OpenTofu(t.Context(), c)
	if err != nil {
		t.Fatal(err)
	}
	return transcripts[0]
}

func record(t testing.TB, file, text string) {
	t.Helper()
	if err := os.MkdirAll(filepath.Dir(file), 0o755); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(file, []byte(text), 0o644); err != nil {
		t.Fatal(err)
	}
}

func compare(t testing.TB, c harness.Case, tofu harness.Transcript) string {
	t.Helper()
	trestle, err := harness.Trestle(t.Context(), c)
	if err != nil {
		t.Fatal(err)
	}
	if difference := harness.Difference(tofu, trestle); difference != "" {
		t.Errorf("Trestle differs from OpenTofu:\n%s", difference)
	} else if unasked := harness.UnaskedEnding(c, tofu); unasked != "" {
		t.Errorf("the case ended early: %s", unasked)
	} else if !tofu.Succeeded() {
		// A mistyped configuration fails under both tools, and would otherwise pass.
		t.Errorf("no step succeeded, so nothing was compared:\n%s", strings.Join(trestle.Reasons(), "\n"))
	}
	return tofu.Actions()
}
