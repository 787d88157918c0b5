package anyprovider

import (
	"context"
	"encoding/json"

	"github.com/pulumi/pulumi/sdk/v3/go/common/diag"

	"github.com/trestle-iac/trestle/internal/server"
)

// Host opens packages in a command's own process, as the plugin would in its. It is not safe for concurrent use.
type Host struct {
	lockFile string
	forGo    bool
	log      func(diag.Severity, string)
	plugins  []*Plugin
}

// NewHost returns a Host whose schemas go to Pulumi's Go generator, or do not. With no lock file, that of the project
// around the working directory holds.
func NewHost(lockFile string, forGo bool, log func(diag.Severity, string)) *Host {
	return &Host{lockFile: lockFile, forGo: forGo, log: log}
}

// Opened is a package with a provider's process of its own.
type Opened struct {
	server.Package
	// Parameter is what SDKs and stacks store to get the same package from the plugin.
	Parameter []byte
}

// OpenArgs opens the package that `pulumi package add` makes of some arguments.
func (h *Host) OpenArgs(ctx context.Context, args []string) (Opened, error) {
	param, err := parseArgs(args)
	if err != nil {
		return Opened{}, err
	}
	return h.open(ctx, param)
}

// OpenStored opens the package that a stack has stored, with the version that the stack knows it by.
func (h *Host) OpenStored(ctx context.Context, stored []byte, version string) (Opened, error) {
	param, err := parseValue(stored)
	if err != nil {
		return Opened{}, err
	}
	param.knownVersion = version
	return h.open(ctx, param)
}

func (h *Host) open(ctx context.Context, param *parameter) (Opened, error) {
	plugin := New(pluginName, Version)
	plugin.forGo, param.lockFile = func() bool { return h.forGo }, h.lockFile
	h.plugins = append(h.plugins, plugin)
	provider, err := plugin.open(ctx, param, h.log)
	if err != nil {
		return Opened{}, err
	}
	stored, err := json.Marshal(param)
	schema := func() ([]byte, error) { return plugin.schema(provider, param, h.log) }
	return Opened{server.Package{Name: provider.Name, Version: provider.Version, Info: provider, Schema: schema}, stored}, err
}

// Close ends every provider's process.
func (h *Host) Close() {
	for _, plugin := range h.plugins {
		plugin.Close()
	}
	h.plugins = nil
}
