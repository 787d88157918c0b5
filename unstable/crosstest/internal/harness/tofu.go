package harness

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2/hclwrite"
	"github.com/zclconf/go-cty/cty"
)

const (
	stateFile = "terraform.tfstate"
	// parallelism is low so that a crash has few suspects.
	parallelism = 2
	// crashExitCode is tofu's exit code after a panic.
	crashExitCode = 11
)

// A timestamp is unknown in every plan, and the JSON in it could be of any type.
const rootModule = `terraform {
  required_providers {
    cross = { source = %q }
  }
}
locals {
  unknown = jsondecode(timestamp())
}
provider "cross" {
%s
}
`

// arguments gives the command line. A plain `pulumi up` does not refresh, and a destroy is an apply without the resource.
func (c command) arguments() string {
	switch c.Op {
	case Refresh:
		return "apply -auto-approve -refresh-only"
	case Preview:
		return fmt.Sprintf("plan -refresh=%t", c.readFirst)
	case Destroy:
		return "apply -auto-approve -refresh=false"
	}
	return fmt.Sprintf("apply -auto-approve -refresh=%t", c.readFirst)
}

// HCL writes the resource of a step, as a type of that name.
func (s Step) HCL(typeName string) string {
	if s.Op == Refresh || s.Op == Destroy {
		return ""
	}
	var text strings.Builder
	if s.Op == Import {
		id := hclwrite.TokensForValue(cty.StringVal(s.ImportID)).Bytes()
		fmt.Fprintf(&text, "import {\nto = %s.it\nid = %s\n}\n", typeName, id)
	}
	fmt.Fprintf(&text, "resource %q \"it\" {\n%s\n", typeName, strings.TrimSpace(s.Config))
	if s.Timeout != 0 {
		fmt.Fprintf(&text, "timeouts {\ncreate = %[1]q\nupdate = %[1]q\ndelete = %[1]q\n}\n", s.Timeout)
	}
	if len(s.IgnoreChanges) > 0 {
		fmt.Fprintf(&text, "lifecycle {\nignore_changes = [%s]\n}\n", strings.Join(s.IgnoreChanges, ", "))
	}
	return text.String() + "}\n"
}

// runTofu runs one command for the whole batch, in a new folder, and gives each case its new state.
func runTofu(ctx context.Context, batch []*request) (_ *report, err error) {
	dir, err := os.MkdirTemp("", "crosstest")
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(dir)) }()
	if err := writeModule(dir, batch); err != nil {
		return nil, err
	}
	provider := router{members: map[string]*request{}}
	for _, req := range batch {
		provider.members[req.name] = req
	}
	reattach, stop, err := provider.serve()
	if err != nil {
		return nil, err
	}
	defer stop()

	arguments := fmt.Sprintf("%s -json -input=false -lock=false -parallelism=%d", batch[0].arguments(), parallelism)
	cmd := exec.CommandContext(ctx, "tofu", strings.Fields(arguments)...)
	cmd.Dir = dir
	cmd.Env = []string{
		"HOME=" + dir, "TMPDIR=" + dir, "TF_CLI_CONFIG_FILE=" + filepath.Join(dir, "tofurc"), "CHECKPOINT_DISABLE=1",
		"TF_REATTACH_PROVIDERS=" + reattach,
		"GOGC=400", // The process is short-lived, and otherwise spends much of its time collecting.
	}
	var stderr bytes.Buffer
	cmd.Stderr = &stderr
	stdout, exit := cmd.Output()
	result := readReport(stdout)
	applied := slices.ContainsFunc(batch, func(req *request) bool { return req.witness.applied() })
	if cmd.ProcessState.ExitCode() == crashExitCode && (!applied || len(batch) == 1) {
		result.planned, result.crashed = false, true
		return result, nil
	}
	if exit != nil && (len(result.errors) == 0 || cmd.ProcessState.ExitCode() == crashExitCode) {
		return nil, fmt.Errorf("tofu: %w\n%s", exit, &stderr)
	}
	if result.planned && result.errors[""] != "" && len(batch) > 1 {
		return nil, fmt.Errorf("tofu: %s", result.errors[""])
	}
	if result.planned && batch[0].Op != Preview {
		return result, readState(dir, batch, result)
	}
	return result, nil
}

func writeModule(dir string, batch []*request) error {
	files := map[string]string{"tofurc": "", "main.tf": fmt.Sprintf(rootModule, providerSource, batch[0].Subject.Config)}
	resources := []json.RawMessage{}
	for _, req := range batch {
		files[req.name+".tf"] = req.HCL(req.name)
		if *req.state != nil {
			resources = append(resources, *req.state)
		}
	}
	state, err := json.Marshal(map[string]any{"version": 4, "serial": 1, "lineage": "crosstest", "resources": resources})
	files[stateFile] = string(state)
	for name, text := range files {
		err = errors.Join(err, os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600))
	}
	return err
}

func readState(dir string, batch []*request, result *report) error {
	text, err := os.ReadFile(filepath.Join(dir, stateFile))
	if err != nil {
		return err
	}
	var state struct{ Resources []json.RawMessage }
	if err := json.Unmarshal(text, &state); err != nil {
		return err
	}
	byType := map[string]json.RawMessage{}
	for _, entry := range state.Resources {
		var resource struct {
			Type      string
			Instances []json.RawMessage
		}
		if err := json.Unmarshal(entry, &resource); err != nil {
			return err
		}
		if len(resource.Instances) > 0 {
			byType[resource.Type] = entry
		}
	}
	for _, req := range batch {
		if req.Op == Refresh && *req.state != nil && byType[req.name] == nil {
			result.actions[req.name] = remove
		}
		*req.state = byType[req.name]
	}
	return nil
}

// report is what one run of tofu said, by resource type. An error that names no case is under "".
type report struct {
	// planned says that the plan was made without an error.
	planned bool
	crashed bool
	actions map[string]Action
	errors  map[string]string
}

var caseName = regexp.MustCompile(`cross_case\d+`)

func readReport(output []byte) *report {
	r := &report{actions: map[string]Action{}, errors: map[string]string{}}
	applying := false
	for text := range bytes.Lines(output) {
		var message struct {
			Type   string
			Change struct {
				Action Action
			}
			Diagnostic struct{ Severity, Summary, Detail string }
		}
		if json.Unmarshal(text, &message) != nil {
			continue
		}
		name := string(caseName.Find(text))
		switch action := message.Change.Action; {
		case message.Type == "planned_change" && action != "import" && action != "noop":
			r.actions[name] = action
		case message.Type == "apply_start" || message.Type == "apply_errored":
			applying = true
		case message.Diagnostic.Severity == "error":
			r.errors[name] += strings.Join(strings.Fields(message.Diagnostic.Summary+": "+message.Diagnostic.Detail), " ") + " "
		}
	}
	r.planned = applying || len(r.errors) == 0
	return r
}

func (r *report) outcome(req *request, alone bool) (result outcome, settled bool) {
	reason := r.errors[req.name]
	if alone {
		reason += r.errors[""]
	}
	switch {
	case r.crashed && alone:
		return outcome{action: crashed}, true
	case reason != "":
		return outcome{action: failed, reason: reason}, true
	case r.actions[req.name] == "":
		return outcome{action: same}, r.planned
	}
	return outcome{action: r.actions[req.name]}, r.planned
}
