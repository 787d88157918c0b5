// Package anyprovider is the parameterised plugin, which makes a Pulumi package of any Terraform provider's binary.
package anyprovider

import (
	"cmp"
	"context"
	"path/filepath"
	"strings"
	"sync"

	"github.com/blang/semver"
	pschema "github.com/pulumi/pulumi/pkg/v3/codegen/schema"
	"github.com/pulumi/pulumi/sdk/v3/go/common/diag"
	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"

	"github.com/trestle-iac/trestle/internal/adapter/schemacache"
	"github.com/trestle-iac/trestle/internal/server"
	"github.com/trestle-iac/trestle/pkg/tfbridge/info"
	"github.com/trestle-iac/trestle/pkg/tfshim/binary"
)

// Plugin becomes one provider's package, once.
type Plugin struct {
	base pschema.BaseProviderSpec
	self schemacache.Binary
	// forGo reports whether a schema may go to Pulumi's Go generator.
	forGo func() bool

	mutex    sync.Mutex
	provider binary.Provider
	// build is the provider's binary as it was opened.
	build schemacache.Binary
}

// New returns the plugin that was started from a path. The SDKs that it describes must lead Pulumi back to it, so it
// goes by the name of its file and, in Pulumi's plugin cache, by the version of its folder. Elsewhere, under another
// plugin's name, it goes by the version that the project asks of that plugin.
func New(path, version string) *Plugin {
	name, ok := strings.CutPrefix(strings.TrimSuffix(filepath.Base(path), ".exe"), "pulumi-resource-")
	if !ok || name == "" {
		name = pluginName
	}
	installed, inCache := strings.CutPrefix(filepath.Base(filepath.Dir(path)), "resource-"+name+"-v")
	if _, err := semver.Parse(installed); inCache && err == nil {
		version = installed
	} else if name != pluginName {
		version = cmp.Or(findProject(".").pinnedVersion(name), version)
	}
	base := pschema.BaseProviderSpec{Name: name, Version: strings.TrimPrefix(version, "v")}
	return &Plugin{base: base, self: schemacache.Self(), forGo: mayBeForGo}
}

// downloadURL is empty under another name, since a release has no archives of that name.
func (p *Plugin) downloadURL() string {
	if p.base.Name != pluginName {
		return ""
	}
	return DownloadURL
}

// Options returns the options of the plugin's server.
func (p *Plugin) Options() server.Options {
	return server.Options{Package: server.Package{Name: p.base.Name, Version: p.base.Version}, Parameterize: p.parameterize}
}

// Close ends the provider's process.
func (p *Plugin) Close() {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	if p.provider != nil {
		p.provider.Close()
	}
}

func (p *Plugin) parameterize(ctx context.Context, request *pulumirpc.ParameterizeRequest, log server.Logger) (server.Package, error) {
	var param *parameter
	var err error
	if value := request.GetValue(); value != nil {
		if param, err = parseValue(value.GetValue()); err == nil {
			param.knownVersion = value.GetVersion()
		}
	} else {
		param, err = parseArgs(request.GetArgs().GetArgs())
	}
	if err != nil {
		return server.Package{}, err
	}
	say := func(severity diag.Severity, message string) { log(ctx, severity, "", message) }
	provider, err := p.open(ctx, param, say)
	if err != nil {
		return server.Package{}, err
	}
	return server.Package{
		Name: provider.Name, Version: provider.Version, Info: provider,
		Schema: func() ([]byte, error) { return p.schema(provider, param, say) },
	}, nil
}

func (p *Plugin) open(ctx context.Context, param *parameter, log func(diag.Severity, string)) (*info.Provider, error) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	warn := func(warning string) { log(diag.Warning, warning) }
	file, opened, err := param.attach(warn)
	if err == nil && opened == nil {
		file, err = param.locate(ctx, func(progress string) { log(diag.Info, progress) }, warn)
	}
	if err != nil {
		return nil, err
	}
	// An attached provider has no path, and so nothing is cached for it.
	build := schemacache.Identify(file.path)
	if opened == nil {
		if opened, err = binary.Open(file.path, binary.Options{Log: func(line string) { log(diag.Debug, line) }}); err != nil {
			return nil, err
		}
	}
	provider, err := describe(opened, file, param, warn)
	if err != nil {
		return nil, err
	}
	provider.PluginDownloadURL = p.downloadURL()
	p.provider, p.build = opened, build
	return provider, nil
}
