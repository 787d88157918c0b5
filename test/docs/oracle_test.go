//go:build live || ports

package docs

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclwrite"
	"github.com/pulumi/pulumi/pkg/v3/codegen/schema"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/vmihailenco/msgpack/v5"
	"github.com/zclconf/go-cty/cty"
	"gopkg.in/yaml.v3"

	"github.com/trestle-iac/trestle/internal/gen/docs"
	"github.com/trestle-iac/trestle/internal/testing/livetest"
)

// withOriginals copies a folder of pages. Each HCL example gets a twin that generation passes on as it is, so that
// a schema shows which HCL each of its programs came from.
func withOriginals(t *testing.T, source string) string {
	copied := t.TempDir()
	require.NoError(t, fs.WalkDir(os.DirFS(source), "docs", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			writeFile(t, filepath.Join(copied, name), docs.ReplaceHCL(readFile(t, source, name), func(code string) string {
				return docs.Fenced("original", code) + "\n" + docs.Fenced("hcl", code)
			}))
		}
		return err
	}))
	return copied
}

// example is a page's HCL, and the YAML that the schema has for it.
type example struct{ name, hcl, yaml string }

// yamlExamples lists the examples of the resources and functions whose tokens start with a prefix.
func yamlExamples(spec *schema.PackageSpec, prefix string) (examples []example) {
	const opening = "```original\n"
	docs.EditDescriptions(spec, func(description string, at docs.Place) string {
		for i, part := range strings.Split(description, opening)[1:] {
			if programs := codeBlocks(part, "yaml"); len(programs) > 0 && strings.HasPrefix(at.Owner, prefix) {
				name := fmt.Sprint(at.Owner[strings.LastIndex(at.Owner, ":")+1:], "_", i+1)
				examples = append(examples, example{name, codeBlocks(opening+part, "original")[0], programs[0]})
			}
		}
		return description
	})
	return examples
}

// oracle runs examples under both OpenTofu and the Pulumi CLI.
type oracle struct {
	// name is the provider's, and binary its Terraform plugin.
	name, binary string
	env          []string
	project      *livetest.Project
}

// recordVariable names the folder in which a provider writes each value that it is sent or returns.
const recordVariable = "TF_LOG_SDK_PROTO_DATA_DIR="

// sampleValue stands for each variable with no default. It is good as a string and as a number.
const sampleValue = "1"

// compare returns OpenTofu's complaint if it cannot run the HCL. Otherwise the YAML must run, and send the same.
func (o oracle) compare(t *testing.T, e example) (complaint string) {
	want, complaint := o.underOpenTofu(t, e.hcl)
	if complaint == "" {
		require.NotEmpty(t, want)
		assert.Equal(t, want, o.underPulumi(t, e.yaml), "%s\n%s", e.hcl, e.yaml)
	}
	return complaint
}

func (o oracle) underOpenTofu(t *testing.T, source string) (configs []string, complaint string) {
	folder, records := t.TempDir(), t.TempDir()
	writeFile(t, filepath.Join(folder, "main.tf"), o.standAlone(t, source))
	writeFile(t, filepath.Join(folder, "providers.tf"),
		fmt.Sprintf("terraform {\n required_providers {\n %s = { source = \"hashicorp/%[1]s\" }\n }\n}\n", o.name))
	writeFile(t, filepath.Join(folder, "tofurc"),
		fmt.Sprintf("provider_installation {\n dev_overrides { \"hashicorp/%s\" = %q }\n}\n", o.name, filepath.Dir(o.binary)))
	tofu := func(command string, env ...string) ([]byte, error) {
		cmd := exec.Command(livetest.Tool(t, "tofu"), command, "-auto-approve", "-no-color", "-input=false", "-parallelism=1")
		cmd.Dir, cmd.Env = folder, slices.Concat(livetest.Environ(t), o.env, env, []string{"TF_CLI_CONFIG_FILE=tofurc"})
		return cmd.CombinedOutput()
	}
	printed, err := tofu("apply", recordVariable+records)
	if _, statErr := os.Stat(filepath.Join(folder, "terraform.tfstate")); statErr == nil {
		destroyed, destroyErr := tofu("destroy")
		require.True(t, destroyErr == nil || err != nil, "%s", destroyed)
	}
	if err != nil {
		return nil, err.Error() + ": " + string(regexp.MustCompile(`Error: .*`).Find(printed))
	}
	return recordedConfigs(t, records), ""
}

// standAlone lets more examples run. It drops other providers' blocks, as the conversion does, lets outputs be
// sensitive, and declares the variables that a page takes for granted.
func (o oracle) standAlone(t *testing.T, source string) string {
	file, diagnostics := hclwrite.ParseConfig([]byte(source), "", hcl.InitialPos)
	require.Empty(t, diagnostics)
	for _, block := range file.Body().Blocks() {
		if slices.Contains([]string{"resource", "data"}, block.Type()) && !strings.HasPrefix(block.Labels()[0], o.name+"_") {
			file.Body().RemoveBlock(block)
		}
		if block.Type() == "output" {
			block.Body().SetAttributeValue("sensitive", cty.True)
		}
	}
	for _, use := range regexp.MustCompile(`\bvar\.(\w+)`).FindAllStringSubmatch(source, -1) {
		variable := file.Body().FirstMatchingBlock("variable", use[1:])
		if variable == nil {
			variable = file.Body().AppendNewBlock("variable", use[1:])
		}
		if variable.Body().GetAttribute("default") == nil {
			variable.Body().SetAttributeRaw("default", hclwrite.TokensForIdentifier(`"`+sampleValue+`"`))
		}
	}
	return string(file.Bytes())
}

func (o oracle) underPulumi(t *testing.T, program string) []string {
	p, records := o.project, t.TempDir()
	p.Program(program)
	// Terraform generates no names.
	config := map[string]any{"pulumi:autonaming": map[string]string{"mode": "disabled"}}
	var declared struct {
		Configuration map[string]struct{ Default any }
	}
	require.NoError(t, yaml.Unmarshal([]byte(program), &declared))
	for key, setting := range declared.Configuration {
		if setting.Default == nil {
			config["live:"+key] = sampleValue
		}
	}
	stack := map[string]any{}
	require.NoError(t, yaml.Unmarshal([]byte(readFile(t, p.Dir, "Pulumi.test.yaml")), &stack))
	stack["config"] = config
	text, err := yaml.Marshal(stack)
	require.NoError(t, err)
	writeFile(t, filepath.Join(p.Dir, "Pulumi.test.yaml"), string(text))

	p.Env = append(p.Env, recordVariable+records)
	_, err = p.Try("up", "--yes", "--skip-preview", "--parallel=1")
	p.Env = p.Env[:len(p.Env)-1]
	p.Destroy()
	require.NoError(t, err, program)
	return recordedConfigs(t, records)
}

// recordedConfigs returns, as sorted texts, each config that a provider has applied, read or opened. An ID or a random value
// differs between runs, so it is replaced by the name of its attribute and the config that it came from.
func recordedConfigs(t *testing.T, folder string) (configs []string) {
	entries, err := os.ReadDir(folder)
	require.NoError(t, err)
	var requests, results []map[string]any
	for _, entry := range entries {
		switch _, kind, _ := strings.Cut(strings.TrimSuffix(entry.Name(), ".msgpack"), "_"); kind {
		case "OpenEphemeralResource_Request_Config":
			// OpenTofu opens one to plan, and again to apply.
			if config := fmt.Sprint(decode(t, readFile(t, folder, entry.Name()))); !slices.Contains(configs, config) {
				configs = append(configs, config)
			}
		case "ApplyResourceChange_Request_Config", "ReadDataSource_Request_Config":
			requests = append(requests, decode(t, readFile(t, folder, entry.Name())))
		case "ApplyResourceChange_Response_NewState", "ReadDataSource_Response_State":
			results = append(results, decode(t, readFile(t, folder, entry.Name())))
		}
	}
	require.Len(t, results, len(requests))
	// A shorter value could be part of another by chance.
	const shortest = 12
	var origins []string
	for i, request := range requests {
		encoded, err := json.Marshal(request)
		require.NoError(t, err)
		config := strings.NewReplacer(origins...).Replace(string(encoded))
		configs = append(configs, config)
		for _, name := range slices.Sorted(maps.Keys(results[i])) {
			if value, _ := results[i][name].(string); len(value) >= shortest && !strings.Contains(string(encoded), value) {
				origins = append(origins, value, "<"+name+" of "+config+">")
			}
		}
	}
	slices.Sort(configs)
	return configs
}

// decode reads an object. A dynamic value's type is a byte string in it, and so is compared too.
func decode(t *testing.T, data string) (object map[string]any) {
	decoder := msgpack.NewDecoder(bytes.NewReader([]byte(data)))
	decoder.UseLooseInterfaceDecoding(true)
	require.NoError(t, decoder.Decode(&object))
	return object
}
