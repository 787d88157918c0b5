package adopt

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/pulumi/pulumi/sdk/v3/go/common/apitype"
	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/convert"
	"github.com/zclconf/go-cty/cty/gocty"

	"github.com/trestle-iac/trestle/internal/gen/program"
	"github.com/trestle-iac/trestle/internal/migrate/pulumicli"
	"github.com/trestle-iac/trestle/internal/migrate/record"
	"github.com/trestle-iac/trestle/internal/migrate/tfconfig"
	"github.com/trestle-iac/trestle/internal/migrate/tfstate"
	"github.com/trestle-iac/trestle/internal/pulumi/marshal"
	"github.com/trestle-iac/trestle/internal/shape"
	"github.com/trestle-iac/trestle/pkg/tfshim"
)

// maxPairs is the most dependencies that one recorded dependency between two blocks becomes, where the instances can be
// paired by key instead. Terraform has each instance wait for all of the other block's, which grows with the square.
const maxPairs = 10_000

// declare puts an instance into the program, the stack and the record. All that it depends on is there already.
func (c *converter) declare(ctx context.Context, in *instance) (err error) {
	c.declareProvider(in.provider)
	root := in.adoption.Resource.Root
	declared := program.Resource{Identifier: in.identifier, Name: in.urn.Name(), Token: string(in.urn.Type())}
	stored := apitype.ResourceV3{
		URN: in.urn, Custom: true, Parent: c.stackURN, Provider: in.provider.reference,
		PropertyDependencies: map[resource.PropertyKey][]resource.URN{},
	}

	recorded := in.recordedDependencies(c.blocks)
	given := resource.PropertyMap{}
	var referred []*instance
	for _, key := range in.adoption.Inputs.StableKeys() {
		member := root.Member(key)
		e := expresser{converter: c, subject: in.block.address, finder: c.newFinder(in.Address, recorded, in.block.originsOf(member))}
		input := program.Property{Name: string(key)}
		v := in.ignoreNullEntries(member, in.adoption.Inputs[key], resource.PropertyPath{string(key)})
		input.Value, given[key] = e.express(in.identifier+"-"+string(key), member, v, false)
		declared.Inputs, referred = append(declared.Inputs, input), append(referred, e.used...)
		e.noteFiles(key)
		if e.hasNullMember {
			c.Reasons[in.Address.String()] = fmt.Sprintf("%s has a member that is null, and Pulumi may leave such members out", key)
		}
		if len(e.used) > 0 {
			stored.PropertyDependencies[key] = urnsOf(e.used)
		}
	}
	awaited := c.awaited(in, recorded, referred)
	stored.Dependencies = urnsOf(slices.Concat(referred, awaited))
	declared.Options = c.options(in, awaited, &stored)

	if in.stored, err = in.provider.server.Store(about(ctx, in.Address.String()), in.adoption, given); err != nil {
		return err
	}
	stored.ID, stored.Inputs, stored.Outputs = resource.ID(in.stored.ID), pulumicli.Serialize(in.stored.Inputs), pulumicli.Serialize(in.stored.Outputs)
	c.builder.AddResource(declared)
	c.addResource(stored)
	c.Record.Resources = append(c.Record.Resources, record.Resource{
		Name: in.urn.Name(), Address: in.Address, IDDigest: record.IDDigest(stored.ID), InputsDigest: record.InputsDigest(in.stored.Inputs),
		Provider: record.ProviderKey(in.provider.urn), SecretInputs: record.SecretInputs(in.stored.Inputs),
		Dependencies: in.Dependencies, Sensitive: in.Sensitive, CreateBeforeDestroy: in.CreateBeforeDestroy,
	})

	c.explain(in)
	return nil
}

// ignoreNullEntries takes the null entries out of an input's plain maps, and keeps their paths for ignoreChanges. A program
// cannot give such an entry, and a provider may replace the object for the lack of it.
func (in *instance) ignoreNullEntries(s *shape.Shape, v resource.PropertyValue, at resource.PropertyPath) resource.PropertyValue {
	for s.Flat {
		s = s.Elem
	}
	switch {
	case s.Kind == tfshim.List && v.IsArray():
		elems := slices.Clone(v.ArrayValue())
		for i, elem := range elems {
			elems[i] = in.ignoreNullEntries(s.Elem, elem, marshal.Child(at, i))
		}
		return resource.NewProperty(elems)
	case (s.Kind == tfshim.Map || s.Kind == tfshim.Object) && v.IsObject():
		parts := v.ObjectValue().Copy()
		for _, key := range parts.StableKeys() {
			switch path, part := marshal.Child(at, string(key)), partShape(s, key); {
			case part == nil || !program.CanAccess(string(key)):
			case s.Kind == tfshim.Map && parts[key].IsNull():
				in.nullEntries = append(in.nullEntries, path)
				delete(parts, key)
			default:
				parts[key] = in.ignoreNullEntries(part, parts[key], path)
			}
		}
		return resource.NewProperty(parts)
	}
	return v
}

// explain notes why a resource will change, and what its inputs lack.
func (c *converter) explain(in *instance) {
	if address := in.Address.String(); in.Status == tfstate.Tainted {
		c.Reasons[address] = "it is tainted, so Terraform would replace it too"
	} else if changing := in.adoption.Changing; len(changing) > 0 {
		c.Reasons[address] = fmt.Sprintf("the provider plans to change %v, even with the values that the state has", changing)
	}
	for _, path := range in.nullEntries {
		c.notef(in.block.address, "%s is null, which a program cannot say, so it is in ignoreChanges; take it out to give it a value", path)
	}
	for _, member := range in.adoption.Resource.Root.Members {
		if _, isGiven := in.adoption.Inputs[member.Name]; member.WriteOnly && in.block.written[member.TerraformName] && !isGiven {
			c.notef(in.block.address, "no state keeps the write-only value of %s, so add it to the program", member.Name)
		}
	}
}

// originsOf returns the origins of an argument, or nil if the configuration no longer has the block.
func (b *block) originsOf(member *shape.Shape) *tfconfig.Origins {
	switch {
	case b.config == nil:
		return nil
	case b.config.Arguments[member.TerraformName] == nil:
		return &tfconfig.Origins{}
	}
	return b.config.Arguments[member.TerraformName]
}

func (in *instance) recordedDependencies(blocks map[string]*block) map[*block]bool {
	recorded := map[*block]bool{}
	for _, address := range in.Dependencies {
		if b := blocks[address]; in.block.needs[b] {
			recorded[b] = true
		}
	}
	return recorded
}

// awaited returns what goes in dependsOn: the recorded dependencies that the inputs do not refer to, less those that
// another dependency brings with it. One that depends_on names is always kept whole.
func (c *converter) awaited(in *instance, recorded map[*block]bool, referred []*instance) (awaited []*instance) {
	isReferred, isCovered := map[*instance]bool{}, map[*block]bool{}
	for _, target := range referred {
		isReferred[target], isCovered[target.block] = true, true
	}
	isImplied := map[*block]bool{}
	for _, address := range in.provider.sources {
		isImplied[c.blocks[address]] = in.provider.isUsing[c.blocks[address]]
	}
	for _, b := range slices.SortedFunc(maps.Keys(recorded), func(x, y *block) int { return y.rank - x.rank }) {
		isNamed := in.block.config != nil && in.block.config.DependsOn[b.address]
		targets, sameKey := b.visibleFrom(in.Address)
		if isImplied[b] && !isNamed || len(targets) == 0 {
			continue
		}
		maps.Copy(isImplied, b.needs)
		if isCovered[b] && !isNamed {
			continue
		}
		if len(sameKey) > 0 && len(targets) > 1 && len(targets)*len(in.block.instances) > maxPairs {
			targets = sameKey
			c.notef(in.block.address, "each instance waits only for the instance of %s that has its key", b.address)
		}
		for _, target := range targets {
			if !isReferred[target] {
				awaited = append(awaited, target)
			}
		}
	}
	return awaited
}

func urnsOf(instances []*instance) []resource.URN {
	urns := make([]resource.URN, len(instances))
	for i, in := range instances {
		urns[i] = in.urn
	}
	slices.Sort(urns)
	return slices.Compact(urns)
}

// options returns a resource's options, and notes in its state those that a stack stores.
func (c *converter) options(in *instance, awaited []*instance, stored *apitype.ResourceV3) (options []program.Property) {
	add := func(name string, value program.Expr) {
		options = append(options, program.Property{Name: name, Value: value})
	}
	if in.provider.identifier != "" {
		add("provider", program.Expr(in.provider.identifier))
	}
	if len(awaited) > 0 {
		identifiers := make([]program.Expr, len(awaited))
		for i, target := range awaited {
			identifiers[i] = program.Expr(target.identifier)
		}
		add("dependsOn", program.List(identifiers))
	}
	// The package deletes first, as Terraform does.
	if in.CreateBeforeDestroy {
		add("deleteBeforeReplace", "false")
	}
	paths := in.nullEntries
	if config := in.block.config; config != nil {
		stored.Protect, paths = config.PreventDestroy, append(c.ignoredPaths(in), paths...)
	}
	if stored.Protect {
		add("protect", "true")
	}
	var ignored []program.Expr
	for _, path := range paths {
		if slices.Contains(stored.IgnoreChanges, path.String()) {
			continue
		}
		ignored = append(ignored, program.Access(path[0].(string), path[1:]))
		stored.IgnoreChanges = append(stored.IgnoreChanges, path.String())
	}
	if len(ignored) > 0 {
		add("ignoreChanges", program.List(ignored))
	}
	return options
}

func (c *converter) ignoredPaths(in *instance) (paths []resource.PropertyPath) {
	root, config := in.adoption.Resource.Root, in.block.config
	for _, member := range root.Members {
		if config.IgnoreAll && member.IsConfigurable() && !member.Hidden && member.TerraformName != "id" {
			paths = append(paths, resource.PropertyPath{string(member.Name)})
		}
	}
	for _, traversal := range config.IgnoreChanges {
		path, isWhole := pulumiPath(root, traversal)
		if len(path) > 0 {
			paths = append(paths, path)
		}
		if !isWhole && len(path) > 0 {
			c.notef(in.block.address, "an entry of ignore_changes cannot be written in full, so all of %s is ignored", path)
		}
	}
	return paths
}

// pulumiPath returns as much of an entry of ignore_changes as ignoreChanges can hold. It is empty for an attribute that
// is not an input, which there is no need to ignore.
func pulumiPath(s *shape.Shape, traversal hcl.Traversal) (path resource.PropertyPath, isWhole bool) {
	for _, step := range traversal {
		var key cty.Value
		switch step := step.(type) {
		case hcl.TraverseAttr:
			key = cty.StringVal(step.Name)
		case hcl.TraverseIndex:
			key = step.Key
		}
		name, err := convert.Convert(key, cty.String)
		if err != nil || name.IsNull() {
			return path, false
		}
		var index int
		switch member := s.TerraformMember(name.AsString()); {
		case s.Kind == tfshim.Object && member != nil && !member.Hidden && (member.IsConfigurable() || len(path) > 0):
			s, path = member, marshal.Child(path, string(member.Name))
		case s.Flat:
			s = s.Elem
		case s.Kind == tfshim.List && gocty.FromCtyValue(key, &index) == nil:
			s, path = s.Elem, marshal.Child(path, index)
		case s.Kind == tfshim.Map && program.CanAccess(name.AsString()):
			s, path = s.Elem, marshal.Child(path, name.AsString())
		default:
			return path, false
		}
	}
	return path, true
}
