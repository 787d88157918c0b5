// Command pulumi-resource-openstack is the plugin that Pulumi runs.
package main

import (
	_ "embed"

	"github.com/trestle-iac/trestle/examples/openstack"
	"github.com/trestle-iac/trestle/pkg/tfbridge"
)

//go:generate go run ../pulumi-tfgen-openstack schema --skip-docs --out .
//go:embed schema.json
var schema []byte

func main() { tfbridge.Main(openstack.Name, openstack.Version, openstack.Provider(), schema) }
