package stacks

import (
	"context"
	"fmt"
	"strings"
	"sync"

	"github.com/pulumi/pulumi/pkg/v3/resource/deploy/deploytest"
	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"github.com/pulumi/pulumi/sdk/v3/go/common/tokens"
	"github.com/pulumi/pulumi/sdk/v3/go/property"

	"github.com/trestle-iac/trestle/internal/shape"
	"github.com/trestle-iac/trestle/pkg/tfbridge/info"
	"github.com/trestle-iac/trestle/pkg/tfshim/framework"
	"github.com/trestle-iac/trestle/pkg/tfshim/protocol"
	"github.com/trestle-iac/trestle/pkg/tfshim/sdkv2"
	"github.com/trestle-iac/trestle/unstable/crosstest/internal/program"
	"github.com/trestle-iac/trestle/unstable/crosstest/internal/stacks/cloud"
)

// The names that every stack has in Pulumi.
const (
	projectName    = "live"
	stackName      = "test"
	packageVersion = "1.0.0"
)

func token(t cloud.Type) tokens.Type {
	kind := string(t.Kind)
	return tokens.Type(fmt.Sprintf("%s:%s:%s", cloud.ProviderName, t.Library, strings.ToUpper(kind[:1])+kind[1:]))
}

// bridge returns the stack's Pulumi package, with a provider that has just been started.
func (s Stack) bridge(ctx context.Context, c *cloud.Cloud) (*info.Provider, error) {
	p := &info.Provider{Name: cloud.ProviderName, Version: packageVersion, Resources: map[string]*info.Resource{}}
	if s.viaProtocol {
		server, err := c.Server(ctx)
		if err != nil {
			return nil, err
		}
		p.P = protocol.NewProvider6(server)
	} else {
		p.P = protocol.Mux(sdkv2.NewProvider(c.SDKv2()), framework.NewProvider(c.Framework()))
	}
	for _, t := range cloud.Types() {
		p.Resources[t.String()] = &info.Resource{Tok: token(t)}
	}
	if s.autonaming {
		p.SetAutonaming(255, "-")
	}
	if s.terraformOrder {
		p.ReplaceOrder = info.TerraformOrder
	}
	return p, nil
}

// shapes gives each type's properties their names in Pulumi.
var shapes = sync.OnceValues(func() (map[cloud.Type]*shape.Shape, error) {
	p, err := Stack{}.bridge(context.Background(), &cloud.Cloud{})
	if err != nil {
		return nil, err
	}
	roots := map[cloud.Type]*shape.Shape{}
	for _, t := range cloud.Types() {
		compiled, err := shape.CompileResource(p, t.String())
		if err != nil {
			return nil, err
		}
		roots[t] = compiled.Root
	}
	return roots, nil
})

func (d declaration) urn() resource.URN {
	return resource.NewURN(stackName, projectName, "", token(d.Type), d.address())
}

// inputs returns the resource's inputs with their references as text. For a look-up, they are the state that it gives.
func (d declaration) inputs() (resource.PropertyMap, error) {
	if d.external && d.Kind.ReadsByID() {
		return resource.PropertyMap{}, nil
	}
	if d.external {
		d.Fields = cloud.Fields{Name: d.Name}
	}
	roots, err := shapes()
	if err != nil {
		return nil, err
	}
	return program.Inputs(roots[d.Type], strings.ReplaceAll(d.body(), "${", "$${"))
}

func (d declaration) externalID() string {
	return d.Kind.ID(cloud.Fields{Name: d.Name, Zone: d.Zone}, 1)
}

// output returns the property that a reference names.
func (d declaration) output(name string) string {
	if name == "name" {
		return d.NameAttribute()
	}
	return name
}

// registrar plays the language SDK. It registers one resource at a time, in the program's order.
type registrar struct {
	monitor         *deploytest.ResourceMonitor
	program, before step
	preview         bool
	// outputs holds the outputs and the "id" of each resource so far, by label.
	outputs map[string]resource.PropertyMap
}

func (r *registrar) run() error {
	r.outputs = map[string]resource.PropertyMap{}
	for _, d := range r.program {
		inputs, err := d.inputs()
		if err != nil {
			return err
		}
		register := r.register
		if d.external {
			register = r.get
		}
		id, outputs, err := register(d, inputs)
		if err != nil {
			return err
		}
		r.outputs[d.label] = resource.ToResourcePropertyMap(outputs)
		if delete(r.outputs[d.label], "id"); id != "" {
			r.outputs[d.label]["id"] = resource.NewProperty(string(id))
		}
	}
	return nil
}

func (r *registrar) get(d declaration, state resource.PropertyMap) (resource.ID, property.Map, error) {
	id := resource.ID(d.externalID())
	_, outputs, err := r.monitor.ReadResource(token(d.Type), d.address(), id, "", resource.FromResourcePropertyMap(state), "", "", "", nil, "", "")
	return id, outputs, err
}

func (r *registrar) register(d declaration, inputs resource.PropertyMap) (resource.ID, property.Map, error) {
	options := deploytest.ResourceOptions{PropertyDeps: map[resource.PropertyKey][]resource.URN{}}
	for _, key := range inputs.StableKeys() {
		inputs[key] = r.resolve(inputs[key], func(parent resource.URN) {
			options.PropertyDeps[key] = append(options.PropertyDeps[key], parent)
			options.Dependencies = append(options.Dependencies, parent)
		})
	}
	options.Inputs = resource.FromResourcePropertyMap(inputs)
	if d.deleteBeforeReplace {
		options.DeleteBeforeReplace = new(true)
	}
	if d.replaceOnChanges != nil {
		options.ReplaceOnChanges = []string{d.replaceOnChanges.path(d.Type)}
	}
	if old := d.movedFrom(r.before); old != nil {
		options.AliasURNs = []resource.URN{old.urn()}
	}
	registered, err := r.monitor.RegisterResource(token(d.Type), d.address(), true, options)
	if err != nil {
		return "", property.Map{}, err
	}
	return registered.ID, registered.Outputs, nil
}

// resolve puts outputs in the place of references, and reports each resource that they come from. As in Pulumi's SDKs,
// an output that is missing is unknown in a preview.
func (r *registrar) resolve(v resource.PropertyValue, dependsOn func(resource.URN)) resource.PropertyValue {
	switch {
	case v.IsArray():
		for i, item := range v.ArrayValue() {
			v.ArrayValue()[i] = r.resolve(item, dependsOn)
		}
	case v.IsObject():
		for _, key := range v.ObjectValue().StableKeys() {
			v.ObjectValue()[key] = r.resolve(v.ObjectValue()[key], dependsOn)
		}
	case v.IsString() && reference.MatchString(v.StringValue()):
		match := reference.FindStringSubmatch(v.StringValue())
		parent := r.program.find(match[1])
		dependsOn(parent.urn())
		output := r.outputs[parent.label][resource.PropertyKey(parent.output(match[2]))]
		if output.IsString() {
			return resource.NewProperty(strings.Replace(v.StringValue(), match[0], output.StringValue(), 1))
		}
		if output.IsNull() && r.preview {
			return resource.MakeComputed(resource.NewProperty(""))
		}
		return output
	}
	return v
}
