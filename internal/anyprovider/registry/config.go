package registry

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"slices"
	"strings"

	"github.com/hashicorp/hcl"
	"github.com/hashicorp/hcl/hcl/ast"
	"github.com/hashicorp/hcl/hcl/parser"
	tfaddr "github.com/hashicorp/terraform-registry-address"
	svchost "github.com/hashicorp/terraform-svchost"
	"github.com/hashicorp/terraform-svchost/auth"

	"github.com/trestle-iac/trestle/internal/textfile"
)

const (
	maxConfigBytes = 256 << 10
	// maxConfigBrackets bounds nesting, in which the HCL library's errors take quadratic time.
	maxConfigBrackets = 2000
)

// cliConfig is what the OpenTofu or Terraform CLI config says about installing providers.
type cliConfig struct {
	// methodsFile is the file that has the provider_installation block, if one does.
	methodsFile string
	methods     []method
	tokens      map[svchost.Hostname]string
	services    map[svchost.Hostname]map[string]any
	helper      auth.CredentialsSource
	// overrides has the folder of each provider in dev_overrides.
	overrides map[tfaddr.Provider]string
	// missing lists the files that are named and do not exist.
	missing []string
}

// method is one block inside provider_installation.
type method struct {
	Path, URL        string
	Include, Exclude []string

	kind string
	url  *url.URL
}

func loadConfig() (*cliConfig, error) {
	config := &cliConfig{
		tokens: map[svchost.Hostname]string{}, services: map[svchost.Hostname]map[string]any{},
		overrides: map[tfaddr.Provider]string{},
	}
	for _, file := range configFiles() {
		text, err := textfile.Read(file, maxConfigBytes)
		if errors.Is(err, fs.ErrNotExist) {
			config.missing = append(config.missing, file)
			continue
		} else if err != nil {
			return nil, fmt.Errorf("reading the CLI config: %w", err)
		}
		if err := config.add(file, text); err != nil {
			return nil, fmt.Errorf("reading the CLI config %s: %w", file, err)
		}
	}
	// TF_TOKEN_my__host_example_com is the token for my-host.example.com.
	for _, variable := range os.Environ() {
		name, token, _ := strings.Cut(variable, "=")
		if name, ok := strings.CutPrefix(name, "TF_TOKEN_"); ok && token != "" {
			name = strings.NewReplacer("__", "-", "_", ".").Replace(name)
			if host, err := svchost.ForComparison(svchost.ForDisplay(name)); err == nil {
				config.tokens[host] = token
			}
		}
	}
	return config, nil
}

// errSyntax stands in for the messages of the HCL library, which quote text that may be a token.
var errSyntax = errors.New("not valid HCL or JSON; check the braces, the quotes, and that backslashes are doubled")

// add reads one file, which is in the first version of HCL.
func (c *cliConfig) add(file string, text []byte) (err error) {
	// The library panics on some malformed literals.
	defer func() {
		if recover() != nil {
			err = errSyntax
		}
	}()
	// The library's JSON parser takes a NUL for the end of the file.
	if bytes.Contains(text, []byte{0}) {
		return errors.New("it has a NUL byte; save it as UTF-8")
	}
	if bytes.Count(text, []byte("["))+bytes.Count(text, []byte("{")) > maxConfigBrackets {
		return fmt.Errorf("it has more than the limit of %d blocks and lists", maxConfigBrackets)
	}
	// With carriage returns alone, one comment would hide the rest of the file.
	parsed, err := hcl.ParseString(strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(string(text)))
	if position := (*parser.PosError)(nil); errors.As(err, &position) {
		return fmt.Errorf("line %d, column %d: %w", position.Pos.Line, position.Pos.Column, errSyntax)
	} else if err != nil {
		return errSyntax
	}
	top, ok := parsed.Node.(*ast.ObjectList)
	if !ok {
		return errSyntax
	}
	if len(top.Filter("provider_installation").Items) > 0 {
		if c.methodsFile != "" {
			return fmt.Errorf("%s already has a provider_installation block", c.methodsFile)
		}
		c.methodsFile = file
	}
	return errors.Join(
		eachBlock(top, "provider_installation", c.addMethod),
		eachBlock(top, "credentials", c.addHost),
		eachBlock(top, "host", c.addHost),
		eachBlock(top, "credentials_helper", c.addHelper),
	)
}

// eachBlock visits the bodies found as `kind "name" {...}` or `kind { name {...} }`, which are the same in this HCL.
func eachBlock(top *ast.ObjectList, kind string, visit func(name string, body ast.Node) error) error {
	for _, outer := range top.Filter(kind).Items {
		items := []*ast.ObjectItem{outer}
		if len(outer.Keys) == 0 {
			object, ok := outer.Val.(*ast.ObjectType)
			if !ok {
				return fmt.Errorf("%s must be a block", kind)
			}
			items = object.List.Items
		}
		for _, item := range items {
			name := fmt.Sprint(item.Keys[0].Token.Value())
			bodies := []ast.Node{item.Val}
			if list, ok := item.Val.(*ast.ListType); ok {
				bodies = list.List
			} else if len(item.Keys) > 1 {
				// The JSON parser folds a body that holds nothing but objects into the keys.
				inner := &ast.ObjectItem{Keys: item.Keys[1:], Val: item.Val}
				bodies[0] = &ast.ObjectType{List: &ast.ObjectList{Items: []*ast.ObjectItem{inner}}}
			}
			for _, body := range bodies {
				if _, ok := body.(*ast.ObjectType); !ok {
					return fmt.Errorf("%s must hold only blocks", kind)
				}
				if err := visit(name, body); err != nil {
					return fmt.Errorf("%s %q: %w", kind, name, err)
				}
			}
		}
	}
	return nil
}

func (c *cliConfig) addMethod(kind string, body ast.Node) error {
	if kind == "dev_overrides" {
		return c.addOverrides(body)
	}
	m := method{kind: kind}
	if hcl.DecodeObject(&m, body) != nil {
		return errors.New("path and url must be strings, and include and exclude lists of strings")
	}
	switch kind {
	case "direct", "oci_mirror":
	case "filesystem_mirror":
		if m.Path == "" {
			return errors.New("path is required")
		}
	case "network_mirror":
		var err error
		if m.url, err = url.Parse(m.URL); err != nil || m.url.Scheme != "https" || m.url.Host == "" {
			return errors.New("url must be an https: address")
		}
	default:
		return errors.New("there is no such installation method")
	}
	for _, pattern := range slices.Concat(m.Include, m.Exclude) {
		if _, err := parsePattern(pattern); err != nil {
			return fmt.Errorf(`%q is not a pattern such as "example.com/*/*": %w`, pattern, err)
		}
	}
	c.methods = append(c.methods, m)
	return nil
}

func (c *cliConfig) addOverrides(body ast.Node) error {
	var folders map[string]string
	if hcl.DecodeObject(&folders, body) != nil {
		return errors.New("each provider's folder must be a string")
	}
	for source, folder := range folders {
		provider, err := parseSource(source)
		if err != nil {
			return err
		}
		c.overrides[provider] = folder
	}
	return nil
}

// addHost reads a credentials block or a host block.
func (c *cliConfig) addHost(name string, body ast.Node) error {
	host, err := svchost.ForComparison(name)
	if err != nil {
		return err
	}
	var block struct {
		Token    string
		Services map[string]any
	}
	if hcl.DecodeObject(&block, body) != nil {
		return errors.New("token must be a string, and services an object")
	}
	if block.Token != "" {
		c.tokens[host] = block.Token
	}
	if block.Services != nil {
		c.services[host] = block.Services
	}
	return nil
}

// addHelper looks for a credentials helper. As in OpenTofu, one that is not installed is passed over.
func (c *cliConfig) addHelper(name string, body ast.Node) error {
	var block struct{ Args []string }
	if hcl.DecodeObject(&block, body) != nil {
		return errors.New("args must be a list of strings")
	}
	for _, dir := range impliedMirrors() {
		for _, dir := range []string{dir, under(dir, hostPlatform)} {
			if program, found := findProgram(dir, "terraform-credentials-"+name); found && c.helper == nil {
				c.helper = auth.CachingCredentialsSource(auth.HelperProgramCredentialsSource(program, block.Args...))
			}
		}
	}
	return nil
}

func (c *cliConfig) credentials() auth.CredentialsSource {
	tokens := map[svchost.Hostname]map[string]any{}
	for host, token := range c.tokens {
		tokens[host] = map[string]any{"token": strings.TrimSpace(token)}
	}
	sources := auth.Credentials{auth.StaticCredentialsSource(tokens)}
	if c.helper != nil {
		sources = append(sources, c.helper)
	}
	return sources
}

// covers applies include, which is everything by default, and then exclude.
func (m method) covers(provider tfaddr.Provider) bool {
	matches := func(text string) bool {
		pattern, _ := parsePattern(text)
		parts := []string{provider.Hostname.String(), provider.Namespace, provider.Type}
		return slices.EqualFunc(pattern, parts, func(want, got string) bool { return want == "*" || want == got })
	}
	return (len(m.Include) == 0 || slices.ContainsFunc(m.Include, matches)) && !slices.ContainsFunc(m.Exclude, matches)
}

// parsePattern returns the host, namespace and type that a pattern asks for, each of which may be "*".
func parsePattern(text string) ([]string, error) {
	parts := strings.Split(text, "/")
	if len(parts) == 2 {
		parts = slices.Insert(parts, 0, defaultHost.String())
	}
	if len(parts) != 3 {
		return nil, errors.New("it must have two or three parts")
	}
	for i, part := range parts {
		var err error
		switch {
		case part == "*":
		case i == 0:
			var host svchost.Hostname
			host, err = svchost.ForComparison(part)
			parts[i] = host.String()
		default:
			parts[i], err = tfaddr.ParseProviderPart(part)
		}
		if err != nil {
			return nil, err
		}
	}
	return parts, nil
}
