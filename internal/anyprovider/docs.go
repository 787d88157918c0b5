package anyprovider

import (
	"bytes"
	"cmp"
	"fmt"
	"net/url"
	"os"
	"os/exec"
	"regexp"
	"strings"

	pschema "github.com/pulumi/pulumi/pkg/v3/codegen/schema"
	"github.com/pulumi/pulumi/sdk/v3/go/common/diag"

	"github.com/trestle-iac/trestle/internal/gen/docs"
	"github.com/trestle-iac/trestle/internal/gen/examples"
	"github.com/trestle-iac/trestle/pkg/tfbridge/info"
)

// gitURL matches an address with a scheme, or in the form user@host:path.
var gitURL = regexp.MustCompile(`^(\w[\w+.-]*://|[\w.-]+@[\w.-]+:)`)

// pages are the docs that --docs names.
type pages struct {
	upstream docs.Upstream
	library  *docs.Library
	// clone is the temporary folder of a repository, or empty.
	clone string
	log   func(diag.Severity, string)
}

// openPages finds the docs in a folder or a repository. With no source there are no pages. The caller closes the result.
func openPages(provider info.Provider, source string, log func(diag.Severity, string)) (*pages, error) {
	p := &pages{upstream: docs.Upstream{Name: provider.GetResourcePrefix(), Folder: source}, log: log}
	var err error
	if gitURL.MatchString(source) {
		if p.clone, err = os.MkdirTemp("", "trestle-docs"); err == nil {
			err = cloneDocs(source, provider.Version, p.clone, p.warn)
		}
		p.upstream.Folder, p.upstream.URL = p.clone, webAddress(source)
	} else if source != "" {
		_, err = os.Stat(source)
	}
	if err == nil && source != "" && !docs.HasPages(p.upstream.Folder) {
		err = fmt.Errorf("%s has no docs of a Terraform provider, which are in docs/resources or website/docs/r", withoutPassword(source))
	}
	if err != nil {
		p.close()
		return nil, fmt.Errorf("--docs: %w", err)
	}
	provider.UpstreamRepoPath = p.upstream.Folder
	p.library = docs.NewLibrary(&provider, p.warn)
	return p, nil
}

func (p *pages) warn(message string) { p.log(diag.Warning, message) }

func (p *pages) close() {
	if p.clone != "" {
		_ = os.RemoveAll(p.clone)
	}
}

// finish converts the pages' examples and credits their source. It comes after every change to the schema's types,
// since examples and linked names must fit those.
func (p *pages) finish(provider *info.Provider, spec *pschema.PackageSpec) {
	if p.upstream.Folder != "" {
		found, missing := p.library.Found, p.library.Missing
		if found == 0 {
			p.warn("--docs: no page is named after a resource of this provider; are these another provider's docs?")
		}
		coverage := examples.Convert(provider, spec)
		p.log(diag.Info, strings.TrimSpace(fmt.Sprintf("Found docs for %d of %d resources and functions\n%s", found, found+len(missing), coverage.Summary())))
		p.log(diag.Debug, "no docs: "+strings.Join(missing, ", ")+"\n"+coverage.Details())
		p.upstream.Attribute(spec)
		explainImports(spec)
	}
	docs.LinkNames(spec)
}

// explainImports says how to use the IDs that a page shows, since the CLI takes no parameter with a type.
func explainImports(spec *pschema.PackageSpec) {
	for token, resource := range spec.Resources {
		if strings.Contains(resource.Description, "pulumi import ") {
			resource.Description = docs.Join(strings.TrimSpace(resource.Description), "> `pulumi import` cannot name this package on its "+
				"command line. Give the ID to the resource's `import` option, or put it in a file for `pulumi import --file`.")
			spec.Resources[token] = resource
		}
	}
}

// cloneDocs fetches the docs and the licence of a repository, and no history. It takes the branch or tag after a "#",
// or else the tag of the provider's version.
func cloneDocs(source, version, folder string, warn func(string)) error {
	repository, ref, _ := strings.Cut(source, "#")
	git := func(arguments ...string) (string, error) {
		// A link in the repository must not bring a file of this machine into an SDK.
		command := exec.Command("git", append([]string{"-c", "core.symlinks=false"}, arguments...)...)
		var stderr bytes.Buffer
		command.Dir, command.Env, command.Stderr = folder, append(os.Environ(), "GIT_TERMINAL_PROMPT=0"), &stderr
		output, err := command.Output()
		if err != nil {
			cause := strings.ReplaceAll(cmp.Or(strings.TrimSpace(stderr.String()), err.Error()), repository, withoutPassword(repository))
			return "", fmt.Errorf("git %s for %s: %s", arguments[0], withoutPassword(source), cause)
		}
		return string(output), nil
	}
	if ref == "" {
		tags, err := git("ls-remote", "--tags", "--refs", "--", repository, "refs/tags/v"+version)
		if err != nil {
			return err
		}
		if ref = "v" + version; tags == "" {
			warn(fmt.Sprintf("--docs: %s has no tag %s, so the docs are those of its default branch; add #REF to choose another",
				withoutPassword(repository), ref))
			ref = ""
		}
	}
	clone := []string{"clone", "--quiet", "--depth=1", "--filter=blob:none", "--sparse"}
	if ref != "" {
		clone = append(clone, "--branch="+ref)
	}
	if _, err := git(append(clone, "--", repository, ".")...); err != nil {
		return err
	}
	_, err := git("sparse-checkout", "set", "docs", "website/docs")
	return err
}

// withoutPassword drops a URL's user too, since a token may stand there.
func withoutPassword(source string) string {
	scheme, rest, isURL := strings.Cut(source, "://")
	if at := strings.LastIndexByte(rest, '@'); isURL && at >= 0 {
		return scheme + "://" + rest[at+1:]
	}
	return source
}

// webAddress returns the page of a repository, if its address says where that is.
func webAddress(source string) string {
	address, err := url.Parse(source)
	if err != nil || address.Scheme != "https" {
		return ""
	}
	return "https://" + address.Host + strings.TrimSuffix(address.EscapedPath(), ".git")
}
