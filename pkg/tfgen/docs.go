package tfgen

import (
	"fmt"
	"io"
	"os"
	"strconv"
	"strings"

	"github.com/pulumi/pulumi/pkg/v3/codegen/python"
	"github.com/pulumi/pulumi/pkg/v3/codegen/schema"
	"github.com/pulumi/pulumi/sdk/v3/go/common/diag"

	"github.com/trestle-iac/trestle/internal/gen/docs"
	"github.com/trestle-iac/trestle/internal/gen/examples"
	"github.com/trestle-iac/trestle/internal/shape/tokenname"
	"github.com/trestle-iac/trestle/pkg/tfbridge/docedit"
	"github.com/trestle-iac/trestle/pkg/tfbridge/info"
)

// SkipSectionByHeaderContent is docedit.SkipSectionByHeaderContent. Prefer that one in code that the provider's own
// binary links, since this package brings Pulumi's language generators with it.
func SkipSectionByHeaderContent(content []byte, skip func(headerText string) bool) ([]byte, error) {
	return docedit.SkipSectionByHeaderContent(content, skip)
}

const missingDocsVariable = "PULUMI_MISSING_DOCS_ERROR"

// documenter gives a package its docs.
type documenter struct {
	skipDocs, skipExamples bool
	// detailed says to name every missing page, and every example that is left out.
	detailed bool
	// sink takes warnings, and may be nil. The counts go to report.
	sink   diag.Sink
	report io.Writer

	upstream docs.Upstream
	library  *docs.Library
}

// open finds the provider's pages, and sets its UpstreamRepoPath to their folder.
func (d *documenter) open(provider *info.Provider) {
	d.upstream = findUpstream(provider, builtDependencies())
	if provider.UpstreamRepoPath = d.upstream.Folder; d.skipDocs {
		provider.UpstreamRepoPath = ""
	}
	d.library = docs.NewLibrary(provider, d.warn)
}

func (d *documenter) warn(message string) {
	if d.sink != nil {
		d.sink.Warningf(diag.Message("", "%s"), message)
	}
}

// finish checks that the pages were found, converts their examples, credits their source, and adapts them to a target.
func (d *documenter) finish(provider *info.Provider, spec *schema.PackageSpec, target string) error {
	if err := d.checkMissing(provider); err != nil {
		return err
	}
	if d.skipExamples {
		examples.Remove(spec)
	} else {
		d.printCoverage(examples.Convert(provider, spec))
	}
	if d.hasUpstream() {
		d.upstream.Attribute(spec)
	}
	d.adapt(spec, target)
	return nil
}

func (d *documenter) hasUpstream() bool { return d.upstream.URL != "" || d.upstream.Folder != "" }

func (d *documenter) checkMissing(provider *info.Provider) error {
	missing := d.library.Missing
	if d.skipDocs || len(missing) == 0 {
		return nil
	}
	isError, _ := strconv.ParseBool(os.Getenv(missingDocsVariable))
	const shown = 10
	names := strings.Join(missing, ", ")
	if len(missing) > shown && !d.detailed && !isError {
		names = strings.Join(missing[:shown], ", ") + " and more, which --debug lists"
	}
	message := fmt.Sprintf("%d of %d resources and functions have no docs page: %s. Name a page with Docs.Source, or set Docs.AllowMissing",
		len(missing), len(missing)+d.library.Found, names)
	if provider.UpstreamRepoPath == "" {
		message = fmt.Sprintf("%d resources and functions have no docs page, since no docs were found in the Go module %s. "+
			"Set UpstreamRepoPath, or GitHubOrg and TFProviderModuleVersion, or pass --skip-docs", len(missing), provider.UpstreamModule())
	}
	if isError {
		return fmt.Errorf("%s. This is an error because %s is set", message, missingDocsVariable)
	}
	d.warn(message)
	return nil
}

func (d *documenter) printCoverage(coverage examples.Coverage) {
	text := coverage.Summary()
	if d.detailed {
		text += coverage.Details()
	} else if len(coverage.Gaps) > 0 {
		text += "      --debug names each of these\n"
	}
	_, _ = io.WriteString(d.report, text)
}

// spellings gives a property's or a function's name in each SDK.
var spellings = map[string]func(string) string{
	"nodejs": strings.Clone, "java": strings.Clone, "python": python.PyName, "go": tokenname.UpperFirst, "dotnet": tokenname.UpperFirst,
}

// adapt readies a schema's docs for one of the generator's targets.
func (d *documenter) adapt(spec *schema.PackageSpec, target string) {
	spell, isSDK := spellings[target]
	if !isSDK {
		docs.LinkNames(spec)
		return
	}
	docs.SpellNames(spec, spell)
	// A Go SDK has no readme. Its package comment is the schema's description.
	if d.hasUpstream() && target == "go" {
		spec.Description = docs.Join(spec.Description, d.upstream.Credit())
	}
}
