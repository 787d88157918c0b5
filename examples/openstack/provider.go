// Package openstack bridges the whole Terraform provider for OpenStack.
package openstack

import (
	upstream "github.com/terraform-provider-openstack/terraform-provider-openstack/v3/openstack"

	"github.com/trestle-iac/trestle/pkg/tfbridge"
	"github.com/trestle-iac/trestle/pkg/tfbridge/tokens"
	"github.com/trestle-iac/trestle/pkg/tfshim/sdkv2"
)

// The Pulumi package's name and version.
const (
	Name    = "openstack"
	Version = "3.4.0"
)

// Provider describes the package. openstack_identity_user_v3 becomes openstack:identity/userV3:UserV3.
func Provider() tfbridge.ProviderInfo {
	provider := tfbridge.ProviderInfo{P: sdkv2.NewProvider(upstream.Provider()), Name: Name, Version: Version}
	provider.MustComputeTokens(tokens.KnownModules("openstack_", "index", []string{
		"bgpvpn", "blockstorage", "compute", "containerinfra", "db", "dns", "fw", "identity", "images", "keymanager",
		"lb", "networking", "objectstorage", "orchestration", "sharedfilesystem", "taas", "vpnaas", "workflow",
	}, tokens.MakeStandard(Name)))
	provider.SetAutonaming(255, "-")
	return provider
}
