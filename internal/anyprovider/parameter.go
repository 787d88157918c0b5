package anyprovider

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/spf13/pflag"

	"github.com/trestle-iac/trestle/pkg/tfbridge/info"
)

// parameter says which provider a package is. Pulumi stores its JSON in SDKs and in state.
type parameter struct {
	Remote       *remote  `json:"remote,omitempty"`
	Local        *local   `json:"local,omitempty"`
	Includes     []string `json:"includes,omitempty"`
	Excludes     []string `json:"excludes,omitempty"`
	ProviderName string   `json:"providerName,omitempty"`
	ExpandTypes  bool     `json:"expandTypes,omitempty"`
	ReplaceOrder string   `json:"replaceOrder,omitempty"`
	NoAutonaming bool     `json:"noAutonaming,omitempty"`

	// docs is the folder or git URL of the provider's docs. It is not stored, so nothing at run time needs them.
	docs string
	// knownVersion is the version under which a stack or an SDK already knows the package, or empty.
	knownVersion string
	// stored says that the parameter comes from a stack or an SDK, and not from what the user typed.
	stored bool
	// lockFile, unless empty, holds in place of the project's.
	lockFile string
}

// remote holds a source and a constraint as typed and, once the provider is installed, its address and exact version.
type remote struct {
	URL     string `json:"url"`
	Version string `json:"version"`
}

type local struct {
	Path string `json:"path"`
}

const usage = `name the provider by a path or by a registry source:
  ./path/to/terraform-provider-NAME [flags]
  [[HOST/]NAMESPACE/]NAME [VERSION-CONSTRAINT] [flags]
`

// Help says how the plugin is used.
func (p *Plugin) Help() string {
	install := fmt.Sprintf("Install it:\n  pulumi plugin install resource %[1]s %[2]s --file pulumi-resource-%[1]s\n"+
		"Then, after \"pulumi package add %[1]s --\", ", p.base.Name, p.base.Version)
	if url := p.downloadURL(); url != "" {
		install = fmt.Sprintf("After\n  pulumi package add %s@%s --server '%s' --\n", p.base.Name, p.base.Version, url)
	}
	return fmt.Sprintf(`This Pulumi plugin serves any Terraform provider. %s%s%s
To see what a provider is sent:
  pulumi-resource-%s explain --help
`, install, usage, new(parameter).flags().FlagUsages(), p.base.Name)
}

// flags declares the flags that fill in a parameter.
func (p *parameter) flags() *pflag.FlagSet {
	flags := pflag.NewFlagSet("", pflag.ContinueOnError)
	flags.SetOutput(io.Discard)
	flags.StringSliceVar(&p.Includes, "include", nil, "keep only these Terraform `names`, separated by commas")
	flags.StringSliceVar(&p.Excludes, "exclude", nil, "leave out these Terraform `names`, separated by commas")
	flags.StringVar(&p.ProviderName, "provider-name", "", "the package's `name`, in place of the provider's")
	flags.BoolVar(&p.ExpandTypes, "expand-types", false, "give each nested block a type of its own, even in very large resources")
	flags.BoolVar(&p.NoAutonaming, "no-autonaming", false, "generate no name for a resource that the program gives none")
	flags.StringVar(&p.ReplaceOrder, "replace-order", "", "the `order` of a replacement: pulumi creates first where it can, terraform deletes first")
	flags.StringVar(&p.docs, "docs", "", "the provider's source, as a `folder or git URL`, whose docs and examples go into the SDK")
	return flags
}

// parseArgs reads the arguments of `pulumi package add`.
func parseArgs(args []string) (*parameter, error) {
	p := &parameter{}
	flags := p.flags()
	err := flags.Parse(args)
	if err == nil && flags.Changed("docs") && p.docs == "" {
		err = errors.New("--docs is empty")
	}
	if err == nil {
		err = p.setSource(flags.Args())
	}
	if err != nil {
		return nil, fmt.Errorf("%w; %s%s", err, usage, strings.TrimSuffix(flags.FlagUsages(), "\n"))
	}
	return p, p.validate()
}

func (p *parameter) setSource(words []string) error {
	switch {
	case len(words) == 0 || words[0] == "":
		return errors.New("no provider is given")
	case isPath(words[0]) && len(words) > 1:
		return fmt.Errorf("a path takes no version, but %q follows it", words[1])
	case isPath(words[0]):
		p.Local = &local{Path: words[0]}
	case len(words) > 2:
		return fmt.Errorf("%q is one argument too many (put a version constraint in quotes)", words[2])
	default:
		p.Remote = &remote{URL: words[0], Version: strings.Join(words[1:], "")}
	}
	return nil
}

// isPath tells a file from a registry source, whose last part never starts with filePrefix.
func isPath(source string) bool {
	if strings.HasPrefix(source, ".") || strings.HasPrefix(source, "/") || filepath.IsAbs(source) {
		return true
	}
	_, err := os.Stat(source)
	return err == nil && strings.HasPrefix(filepath.Base(source), filePrefix)
}

// parseValue reads a stored parameter.
func parseValue(value []byte) (*parameter, error) {
	p := &parameter{stored: true}
	err := json.Unmarshal(value, p)
	switch {
	case err != nil:
	case (p.Remote == nil) == (p.Local == nil):
		err = errors.New(`it must have exactly one of "remote" and "local"`)
	case p.Remote != nil && (p.Remote.URL == "" || p.Remote.Version == ""):
		err = errors.New(`"remote" must have a "url" and a "version"`)
	case p.Local != nil && p.Local.Path == "":
		err = errors.New(`"local" must have a "path"`)
	default:
		err = p.validate()
	}
	if err != nil {
		return nil, fmt.Errorf("the package's stored parameter is not valid: %w; run `pulumi package add` again", err)
	}
	return p, nil
}

var replaceOrders = map[string]info.ReplaceOrder{"": info.PulumiOrder, "pulumi": info.PulumiOrder, "terraform": info.TerraformOrder}

var packageName = regexp.MustCompile(`^[a-zA-Z][-a-zA-Z0-9_]*$`)

func (p *parameter) validate() error {
	for _, list := range []*[]string{&p.Includes, &p.Excludes} {
		for i, name := range *list {
			(*list)[i] = strings.TrimSpace(name)
		}
		*list = slices.DeleteFunc(*list, func(name string) bool { return name == "" })
	}
	for _, name := range p.Includes {
		if slices.Contains(p.Excludes, name) {
			return fmt.Errorf("%s is in both --include and --exclude", name)
		}
	}
	if _, known := replaceOrders[p.ReplaceOrder]; !known {
		return fmt.Errorf(`--replace-order is "pulumi" or "terraform", not %q`, p.ReplaceOrder)
	}
	if p.ProviderName != "" {
		return checkPackageName(p.ProviderName)
	}
	return nil
}

func checkPackageName(name string) error {
	if !packageName.MatchString(name) || name == "pulumi" {
		return fmt.Errorf(`%q cannot name a package; give --provider-name a letter followed by letters, digits, "-" or "_", other than "pulumi"`, name)
	}
	return nil
}
