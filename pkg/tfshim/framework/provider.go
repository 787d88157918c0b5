// Package framework adapts a linked Terraform Plugin Framework provider.
package framework

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"sync"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/list"
	"github.com/hashicorp/terraform-plugin-framework/provider"
	"github.com/hashicorp/terraform-plugin-framework/providerserver"

	"github.com/trestle-iac/trestle/internal/adapter/protoschema"
	"github.com/trestle-iac/trestle/pkg/tfshim"
	"github.com/trestle-iac/trestle/pkg/tfshim/protocol"
)

// NewProvider adapts a Framework provider. Only the schemas that are used are built.
// The result is also a [tfshim.SelfValidator].
func NewProvider(p provider.Provider) tfshim.Provider {
	a := &adapter{Provider: serve(p), source: p}
	for i := range a.members {
		a.members[i] = sync.OnceValues(func() (map[string]member, error) {
			return findMembers(context.Background(), p, tfshim.Category(i))
		})
	}
	return a
}

// serve uses protocol 6, unless the provider lists SDKv2 resources: the Framework does that only over protocol 5.
func serve(p provider.Provider) tfshim.Provider {
	if lister, ok := p.(provider.ProviderWithListResources); ok {
		for _, newList := range lister.ListResources(context.Background()) {
			_, raw5 := newList().(list.ListResourceWithRawV5Schemas)
			if _, raw6 := newList().(list.ListResourceWithRawV6Schemas); raw5 && !raw6 {
				return protocol.NewProvider5(providerserver.NewProtocol5(p)())
			}
		}
	}
	return protocol.NewProvider6(providerserver.NewProtocol6(p)())
}

// adapter takes its calls from the Framework's server, and its schemas from the provider itself.
type adapter struct {
	tfshim.Provider
	source  provider.Provider
	members [tfshim.Actions + 1]func() (map[string]member, error)
}

func (a *adapter) Names(category tfshim.Category) ([]string, error) {
	members, err := a.members[category]()
	return slices.Sorted(maps.Keys(members)), err
}

func (a *adapter) Schema(category tfshim.Category, name string) (*tfshim.Schema, error) {
	members, err := a.members[category]()
	if err != nil {
		return nil, err
	}
	if members[name].schema == nil {
		return nil, protoschema.NotFound(category, name)
	}
	schema, err := members[name].schema()
	if err != nil {
		return nil, fmt.Errorf("the provider failed to build the schema of %s: %w", name, err)
	}
	return schema, nil
}

func (a *adapter) Function(name string) (*tfshim.Function, error) {
	members, err := a.members[tfshim.Functions]()
	if err != nil {
		return nil, err
	}
	if members[name].function == nil {
		return nil, protoschema.NotFound(tfshim.Functions, name)
	}
	function, err := members[name].function()
	if err != nil {
		return nil, fmt.Errorf("the provider failed to define the function %s: %w", name, err)
	}
	return function, nil
}

func (a *adapter) ConfigSchema() (*tfshim.Schema, error) {
	var response provider.SchemaResponse
	a.source.Schema(context.Background(), provider.SchemaRequest{}, &response)
	if err := errorOf(response.Diagnostics); err != nil {
		return nil, fmt.Errorf("the provider failed to build the schema of its configuration: %w", err)
	}
	return convertSchema(context.Background(), response.Schema, response.Schema.Attributes, response.Schema.Blocks), nil
}

// InternalValidate has the Framework check every schema, which it does when it serves them.
func (a *adapter) InternalValidate() error {
	_, err := a.Provider.ConfigSchema()
	return err
}

func errorOf(diagnostics diag.Diagnostics) error {
	var errs []error
	for _, d := range diagnostics.Errors() {
		errs = append(errs, fmt.Errorf("%s: %s", d.Summary(), d.Detail()))
	}
	return errors.Join(errs...)
}
