// Package tfbridge is what the author of a provider calls: Main, the types of the overrides, and their helpers.
package tfbridge

import (
	"cmp"
	"encoding/json"
	"fmt"
	"os"
	"strings"

	pschema "github.com/pulumi/pulumi/pkg/v3/codegen/schema"
	"github.com/pulumi/pulumi/sdk/v3/go/common/util/cmdutil"

	"github.com/trestle-iac/trestle/internal/gen/mapping"
	"github.com/trestle-iac/trestle/internal/gen/refcheck"
	"github.com/trestle-iac/trestle/internal/server"
	"github.com/trestle-iac/trestle/internal/server/explain"
)

const usage = `pulumi-resource-%s is a plugin, which Pulumi starts. By hand, it takes one of these:

  explain [--json] TOKEN INPUTS.json  show what the Terraform provider would see of those inputs
      --pre-check                     run the resource's PreCheckCallback on them first
      --config SETTINGS.json          give callbacks and defaults these provider settings
  -get-provider-info                  print the mapping that "pulumi convert" reads
  -version                            print the version
`

// Main is the whole of a provider's binary. It serves the package to Pulumi, with the schema that tfgen wrote, and
// exits with status 1 on a failure. The name and version are the Pulumi package's; an empty version means the
// provider's Version.
//
// The binary also answers "explain [--json] TOKEN INPUTS.json", "-get-provider-info", "-version" and "-help".
func Main(name, version string, provider ProviderInfo, schema []byte) {
	if err := run(name, version, &provider, schema, os.Args[1:]); err != nil {
		fmt.Fprintln(os.Stderr, "error:", err)
		os.Exit(1)
	}
}

func run(name, version string, provider *ProviderInfo, schema []byte, args []string) error {
	if provider.P == nil {
		return fmt.Errorf("the ProviderInfo of %s has no P", name)
	}
	version = cmp.Or(version, provider.Version)
	provider.Name, provider.Version = cmp.Or(provider.Name, name), version
	command := ""
	if len(args) > 0 {
		command = args[0]
	}
	switch command {
	case "explain":
		return explain.Command(args[1:], provider, os.Stdout)
	case "-h", "-help", "--help":
		_, err := fmt.Printf(usage, name)
		return err
	case "-version", "--version":
		_, err := fmt.Println(version)
		return err
	case "-get-provider-info", "--get-provider-info":
		data, err := mapping.Marshal(name, provider)
		if err == nil {
			_, err = fmt.Println(string(data))
		}
		return err
	}
	return server.Serve(server.Options{Package: server.Package{
		Name: name, Version: version, Info: provider,
		Schema: func() ([]byte, error) { return servedSchema(name, schema) },
	}})
}

// servedSchema returns the schema, or its minimal form if PULUMI_<NAME>_MINIMAL_SCHEMA is true.
func servedSchema(name string, schema []byte) ([]byte, error) {
	variable := "PULUMI_" + strings.ToUpper(strings.ReplaceAll(name, "-", "_")) + "_MINIMAL_SCHEMA"
	if !cmdutil.IsTruthy(os.Getenv(variable)) {
		return schema, nil
	}
	var spec pschema.PackageSpec
	if err := json.Unmarshal(schema, &spec); err != nil {
		return nil, fmt.Errorf("the embedded schema of %s is not valid: %w", name, err)
	}
	minimal, err := refcheck.Minimal(&spec)
	if err != nil {
		return nil, err
	}
	return json.Marshal(minimal)
}
