// Package aws is a small Pulumi package over the AWS provider's binary. Its tokens and names are those of the
// published package, so a program that uses the published SDK runs against it.
package aws

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"os/exec"

	"github.com/pulumi/pulumi/sdk/v3/go/common/tokens"

	"github.com/trestle-iac/trestle/pkg/tfbridge"
	"github.com/trestle-iac/trestle/pkg/tfshim"
	"github.com/trestle-iac/trestle/pkg/tfshim/binary"
)

// The package's name and version. Pulumi warns of a plugin that is older than the program's SDK.
const (
	Name    = "aws"
	Version = "7.48.0"
)

type fields = map[string]*tfbridge.SchemaInfo

// Open finds the Terraform provider at TERRAFORM_PROVIDER_AWS, or else on PATH.
func Open() (binary.Provider, error) {
	path, err := exec.LookPath(cmp.Or(os.Getenv("TERRAFORM_PROVIDER_AWS"), "terraform-provider-aws"))
	if err != nil {
		return nil, fmt.Errorf("%w; put the AWS provider's binary on PATH, or its path in TERRAFORM_PROVIDER_AWS", err)
	}
	return binary.Open(path, binary.Options{Log: func(line string) { tfbridge.GetLogger(context.Background()).Debug(line) }})
}

// Provider describes the package.
func Provider(upstream tfshim.Provider) tfbridge.ProviderInfo {
	resources := map[string]*tfbridge.ResourceInfo{
		"aws_vpc":              tagged("ec2", "Vpc", nil),
		"aws_subnet":           tagged("ec2", "Subnet", nil),
		"aws_internet_gateway": tagged("ec2", "InternetGateway", nil),
		"aws_route_table":      tagged("ec2", "RouteTable", nil),
		"aws_security_group": tagged("ec2", "SecurityGroup", fields{
			"description": {Default: tfbridge.ManagedByPulumi}, "ingress": {Name: "ingress"}, "egress": {Name: "egress"},
		}),
		"aws_cloudwatch_log_group": tagged("cloudwatch", "LogGroup", nil),
		"aws_dynamodb_table":       tagged("dynamodb", "Table", nil),
		"aws_iam_role": tagged("iam", "Role", fields{
			"name": tfbridge.AutoName("name", 64, "-"), "assume_role_policy": jsonDocument(),
		}),
		"aws_sns_topic":     tagged("sns", "Topic", fields{"policy": jsonDocument()}),
		"aws_sqs_queue":     tagged("sqs", "Queue", fields{"name": tfbridge.AutoName("name", 80, "-"), "policy": jsonDocument()}),
		"aws_ssm_parameter": tagged("ssm", "Parameter", nil),
	}
	info := tfbridge.ProviderInfo{
		P: upstream, Name: Name, Version: Version,
		Description: "A few AWS resources, under the names of the published package.",
		License:     "Apache-2.0",
		// The binary does not say that these blocks may be given only once.
		Config: fields{
			"default_tags":                  {MaxItemsOne: tfbridge.True()},
			"ignore_tags":                   {MaxItemsOne: tfbridge.True()},
			"assume_role_with_web_identity": {MaxItemsOne: tfbridge.True()},
		},
		Resources: resources,
		DataSources: map[string]*tfbridge.DataSourceInfo{
			"aws_caller_identity": {Tok: tfbridge.MakeDataSource(Name, "index", "getCallerIdentity")},
		},
	}
	info.SetAutonaming(255, "-")
	ignoreTheRest(&info)
	return info
}

// tagged describes a resource that has tags. The provider merges its defaultTags setting and the resource's tags into
// tagsAll. It declares that as an input too, which no program should set.
func tagged(module, name string, overrides fields) *tfbridge.ResourceInfo {
	if overrides == nil {
		overrides = fields{}
	}
	overrides["tags_all"] = &tfbridge.SchemaInfo{MarkAsComputedOnly: tfbridge.True(), MarkAsOptional: tfbridge.False()}
	return &tfbridge.ResourceInfo{Tok: tfbridge.MakeResource(Name, module, name), Fields: overrides}
}

// jsonDocument lets a policy be given as an object too.
func jsonDocument() *tfbridge.SchemaInfo {
	return &tfbridge.SchemaInfo{Transform: tfbridge.TransformJSONDocument, AltTypes: []tokens.Type{"pulumi.json#/Any"}}
}

// ignoreTheRest says that the provider's other members are left out on purpose, so that tfgen does not warn of each.
func ignoreTheRest(info *tfbridge.ProviderInfo) {
	for _, category := range []tfshim.Category{tfshim.Resources, tfshim.DataSources, tfshim.EphemeralResources, tfshim.Functions, tfshim.Actions} {
		names, _ := info.P.Names(category) // The same error stops the generation.
		info.IgnoreMappings = append(info.IgnoreMappings, names...)
	}
}
