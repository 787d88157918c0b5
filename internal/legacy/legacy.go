// Package legacy lets a resource or data source answer to a second Terraform name, under which a package keeps a
// deprecated copy of it.
package legacy

import (
	"context"
	"maps"
	"slices"
	"strconv"

	"github.com/hashicorp/terraform-plugin-go/tfprotov6"

	"github.com/trestle-iac/trestle/pkg/tfshim"
)

type member struct {
	category tfshim.Category
	name     string
}

// provider translates added names to real ones.
type provider struct {
	tfshim.Provider
	realNames map[member]string
}

// Add returns a provider in which a resource or data source also has a new name, ending in "_legacy" if that is free.
func Add(base tfshim.Provider, category tfshim.Category, name string) (tfshim.Provider, string) {
	p := &provider{Provider: base, realNames: map[member]string{}}
	if earlier, ok := base.(*provider); ok {
		p.Provider, p.realNames = earlier.Provider, maps.Clone(earlier.realNames)
	}
	// A provider that cannot list its names says so when it is first used.
	names, _ := p.Provider.Names(category)
	added := name + "_legacy"
	for n := 2; slices.Contains(names, added) || p.realNames[member{category, added}] != ""; n++ {
		added = name + "_legacy" + strconv.Itoa(n)
	}
	p.realNames[member{category, added}] = name
	return p, added
}

// RealName returns the name by which the Terraform provider knows a member.
func RealName(p tfshim.Provider, category tfshim.Category, name string) string {
	if wrapper, ok := p.(*provider); ok {
		if realName, added := wrapper.realNames[member{category, name}]; added {
			return realName
		}
	}
	return name
}

func (p *provider) Names(category tfshim.Category) ([]string, error) {
	names, err := p.Provider.Names(category)
	if err != nil {
		return nil, err
	}
	names = slices.Clone(names)
	for added := range p.realNames {
		if added.category == category {
			names = append(names, added.name)
		}
	}
	slices.Sort(names)
	return names, nil
}

func (p *provider) Schema(category tfshim.Category, name string) (*tfshim.Schema, error) {
	return p.Provider.Schema(category, RealName(p, category, name))
}

func (p *provider) InternalValidate() error {
	if validator, ok := p.Provider.(tfshim.SelfValidator); ok {
		return validator.InternalValidate()
	}
	return nil
}

func (p *provider) ImportResourceState(
	ctx context.Context, req *tfprotov6.ImportResourceStateRequest,
) (*tfprotov6.ImportResourceStateResponse, error) {
	translated := *req
	translated.TypeName = RealName(p, tfshim.Resources, req.TypeName)
	resp, err := p.Provider.ImportResourceState(ctx, &translated)
	if resp != nil {
		for _, imported := range resp.ImportedResources {
			if imported != nil && imported.TypeName == translated.TypeName {
				imported.TypeName = req.TypeName
			}
		}
	}
	return resp, err
}

func (p *provider) ValidateResourceConfig(
	ctx context.Context, req *tfprotov6.ValidateResourceConfigRequest,
) (*tfprotov6.ValidateResourceConfigResponse, error) {
	translated := *req
	translated.TypeName = RealName(p, tfshim.Resources, req.TypeName)
	return p.Provider.ValidateResourceConfig(ctx, &translated)
}

func (p *provider) UpgradeResourceState(
	ctx context.Context, req *tfprotov6.UpgradeResourceStateRequest,
) (*tfprotov6.UpgradeResourceStateResponse, error) {
	translated := *req
	translated.TypeName = RealName(p, tfshim.Resources, req.TypeName)
	return p.Provider.UpgradeResourceState(ctx, &translated)
}

func (p *provider) UpgradeResourceIdentity(
	ctx context.Context, req *tfprotov6.UpgradeResourceIdentityRequest,
) (*tfprotov6.UpgradeResourceIdentityResponse, error) {
	translated := *req
	translated.TypeName = RealName(p, tfshim.Resources, req.TypeName)
	return p.Provider.UpgradeResourceIdentity(ctx, &translated)
}

func (p *provider) ReadResource(
	ctx context.Context, req *tfprotov6.ReadResourceRequest,
) (*tfprotov6.ReadResourceResponse, error) {
	translated := *req
	translated.TypeName = RealName(p, tfshim.Resources, req.TypeName)
	return p.Provider.ReadResource(ctx, &translated)
}

func (p *provider) PlanResourceChange(
	ctx context.Context, req *tfprotov6.PlanResourceChangeRequest,
) (*tfprotov6.PlanResourceChangeResponse, error) {
	translated := *req
	translated.TypeName = RealName(p, tfshim.Resources, req.TypeName)
	return p.Provider.PlanResourceChange(ctx, &translated)
}

func (p *provider) ApplyResourceChange(
	ctx context.Context, req *tfprotov6.ApplyResourceChangeRequest,
) (*tfprotov6.ApplyResourceChangeResponse, error) {
	translated := *req
	translated.TypeName = RealName(p, tfshim.Resources, req.TypeName)
	return p.Provider.ApplyResourceChange(ctx, &translated)
}

func (p *provider) ValidateDataResourceConfig(
	ctx context.Context, req *tfprotov6.ValidateDataResourceConfigRequest,
) (*tfprotov6.ValidateDataResourceConfigResponse, error) {
	translated := *req
	translated.TypeName = RealName(p, tfshim.DataSources, req.TypeName)
	return p.Provider.ValidateDataResourceConfig(ctx, &translated)
}

func (p *provider) ReadDataSource(
	ctx context.Context, req *tfprotov6.ReadDataSourceRequest,
) (*tfprotov6.ReadDataSourceResponse, error) {
	translated := *req
	translated.TypeName = RealName(p, tfshim.DataSources, req.TypeName)
	return p.Provider.ReadDataSource(ctx, &translated)
}
