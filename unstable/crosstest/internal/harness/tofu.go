package harness

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/trestle-iac/trestle/unstable/crosstest/internal/program"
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
func (req *request) arguments() []string {
	common := []string{"-no-color", "-input=false", "-lock=false", fmt.Sprintf("-parallelism=%d", parallelism)}
	refresh := fmt.Sprintf("-refresh=%t", req.readFirst)
	switch req.Op {
	case Import:
		return slices.Concat([]string{"import"}, common, []string{req.name + ".it", req.ImportID})
	case Preview:
		return append([]string{"plan", "-json", refresh}, common...)
	case Refresh:
		refresh = "-refresh-only"
	}
	return append([]string{"apply", "-json", "-auto-approve", refresh}, common...)
}

// HCL writes the resource of a step, as a type of that name.
func (s Step) HCL(typeName string) string {
	if s.Op == Refresh || s.Op == Destroy {
		return ""
	}
	var text strings.Builder
	if s.Op == Import {
		fmt.Fprintf(&text, "# tofu import %s.it %q\n", typeName, s.ImportID)
	}
	fmt.Fprintf(&text, "resource %q \"it\" {\n%s\n", typeName, strings.TrimSpace(s.Config))
	if s.Timeout != 0 {
		fmt.Fprintf(&text, "timeouts {\ncreate = %[1]q\nupdate = %[1]q\ndelete = %[1]q\n}\n", s.Timeout)
	}
	if slices.Contains(s.IgnoreChanges, program.Everything) {
		text.WriteString("lifecycle {\nignore_changes = all\n}\n")
	} else if len(s.IgnoreChanges) > 0 {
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
	cmd, stop, err := AttachedTofu(ctx, dir, &provider, batch[0].arguments()...)
	if err != nil {
		return nil, err
	}
	defer stop()

	var stderr bytes.Buffer
	cmd.Stderr = &stderr
	stdout, exit := cmd.Output()
	result := readReport(stdout)
	if exit != nil && batch[0].Op == Import { // This command has no -json.
		result.planned, result.errors[""] = false, strings.Join(strings.Fields(stderr.String()), " ")
	}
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
	files := map[string]string{"main.tf": fmt.Sprintf(rootModule, ProviderSource, batch[0].Subject.Config)}
	resources := []json.RawMessage{}
	for _, req := range batch {
		files[req.name+".tf"] = req.HCL(req.name)
		if req.state != nil {
			resources = append(resources, req.state)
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
		if req.Op == Refresh && req.state != nil && byType[req.name] == nil {
			result.actions[req.name] = remove
		}
		req.state = byType[req.name]
	}
	return nil
}
