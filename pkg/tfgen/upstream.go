package tfgen

import (
	"bytes"
	"os"
	"os/exec"
	"path/filepath"
	"runtime/debug"
	"slices"
	"strings"

	"golang.org/x/mod/module"

	"github.com/trestle-iac/trestle/internal/gen/docs"
	"github.com/trestle-iac/trestle/pkg/tfbridge/info"
)

// findUpstream returns what is known of the Terraform provider's source. Its folder is UpstreamRepoPath, or else that
// of its Go module, if that has docs. Nothing is downloaded.
func findUpstream(provider *info.Provider, dependencies []*debug.Module) docs.Upstream {
	upstream := docs.Upstream{Name: provider.Name, Folder: provider.UpstreamRepoPath}
	candidates := upstreamModules(provider, dependencies)
	if provider.GitHubOrg != "" {
		upstream.URL = "https://" + provider.UpstreamRepository()
	} else if len(candidates) > 0 {
		repository, _, _ := strings.Cut(candidates[0].Path, "/terraform-provider-"+provider.Name)
		upstream.URL = "https://" + repository + "/terraform-provider-" + provider.Name
	}
	for _, candidate := range candidates {
		if upstream.Folder == "" {
			upstream.Folder = folderWithPages(candidate)
		}
	}
	return upstream
}

// upstreamModules lists the module that the author names, and then the generator's other modules of the provider's name.
func upstreamModules(provider *info.Provider, dependencies []*debug.Module) (candidates []*debug.Module) {
	named := provider.UpstreamModule()
	if i := slices.IndexFunc(dependencies, func(m *debug.Module) bool { return m.Path == named }); i >= 0 {
		candidates = append(candidates, dependencies[i])
	} else if provider.GitHubOrg != "" {
		candidates = append(candidates, &debug.Module{Path: named})
	}
	for _, dependency := range dependencies {
		if dependency.Path != named && strings.Contains(dependency.Path+"/", "/terraform-provider-"+provider.Name+"/") {
			candidates = append(candidates, dependency)
		}
	}
	return candidates
}

// folderWithPages looks in Go's module cache for the version that was built in. Only go.mod can place a module that is
// replaced by a folder, and a package's Makefile runs the generator in that file's folder or above it.
func folderWithPages(m *debug.Module) string {
	built := m
	if m.Replace != nil {
		built = m.Replace
	}
	path, pathErr := module.EscapePath(built.Path)
	version, versionErr := module.EscapeVersion(built.Version)
	if pathErr == nil && versionErr == nil {
		if folder := filepath.Join(askGo(".", "env", "GOMODCACHE"), path+"@"+version); docs.HasPages(folder) {
			return folder
		}
	}
	for _, from := range []string{".", "provider"} {
		if folder := askGo(from, "list", "-mod=readonly", "-m", "-f", "{{.Dir}}", "--", m.Path); folder != "" && docs.HasPages(folder) {
			return folder
		}
	}
	return ""
}

// askGo returns what the go command prints, which is nothing if it fails or is not installed.
func askGo(folder string, arguments ...string) string {
	command := exec.Command("go", arguments...)
	command.Dir, command.Env = folder, append(os.Environ(), "GOPROXY=off")
	output, _ := command.Output()
	return string(bytes.TrimSpace(output))
}

func builtDependencies() []*debug.Module {
	if build, ok := debug.ReadBuildInfo(); ok {
		return build.Deps
	}
	return nil
}
