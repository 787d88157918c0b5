// Command pulumi-tfgen-openstack writes the package's schema and SDKs.
package main

import (
	"github.com/trestle-iac/trestle/examples/openstack"
	"github.com/trestle-iac/trestle/pkg/tfgen"
)

func main() { tfgen.Main(openstack.Name, openstack.Version, openstack.Provider()) }
