package adopt

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"unicode"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"

	"github.com/trestle-iac/trestle/internal/migrate/tfconfig"
	"github.com/trestle-iac/trestle/internal/migrate/tfstate"
	"github.com/trestle-iac/trestle/internal/pulumi/secrets"
	"github.com/trestle-iac/trestle/internal/server"
)

// block is a resource block, with its instances in every instance of its module. Terraform records dependencies
// between blocks, and not between instances.
type block struct {
	address   string
	modules   []string
	instances []*instance
	// config is nil if the configuration no longer has the block, and so is written.
	config  *tfconfig.Resource
	written map[string]bool
	// needs holds every block that an instance depends on, directly or not. Each has a lower rank.
	needs map[*block]bool
	// rank is the block's place in the program, from 1.
	rank int

	// These are built when a dependent first needs them.
	scopes  map[int]map[scopedKey][]*instance
	indexes map[indexKey]*valueIndex
	secrets *secrets.Masker
}

// instance is a managed object.
type instance struct {
	tfstate.Object
	block    *block
	provider *provider
	urn      resource.URN
	// identifier is what the program calls the resource.
	identifier string

	adoption *server.Adoption
	// nullEntries are the paths of the null entries in its inputs' maps.
	nullEntries []resource.PropertyPath
	// stored is set once the resource is in the program.
	stored *server.Adopted
}

func (c *converter) readBlocks() error {
	objects := c.State.Objects()
	slices.SortFunc(objects, func(a, b tfstate.Object) int { return a.Address.Compare(b.Address) })
	for _, object := range objects {
		if object.Address.IsData {
			continue
		}
		address := object.Address.Block()
		if c.blocks[address] == nil {
			b, err := c.newBlock(object.Address)
			if err != nil {
				return err
			}
			c.blocks[address], c.ordered = b, append(c.ordered, b)
		}
		b := c.blocks[address]
		b.instances = append(b.instances, &instance{Object: object, block: b, provider: c.providerAt(object.Provider)})
	}
	return nil
}

func (c *converter) newBlock(address tfstate.Address) (*block, error) {
	config, err := c.Config.Resource(address)
	if err != nil {
		return nil, err
	}
	b := &block{
		address: address.Block(), modules: address.Module.Names(), config: config,
		needs: map[*block]bool{}, scopes: map[int]map[scopedKey][]*instance{}, indexes: map[indexKey]*valueIndex{},
	}
	if config == nil {
		c.notef(b.address, "the configuration has no such block, so Terraform would have moved or destroyed it; it is adopted as the state has it, with no lifecycle")
		return b, nil
	}
	b.written = map[string]bool{}
	for name := range config.Arguments {
		b.written[name] = true
	}
	if len(config.Unsupported) > 0 {
		c.notef(b.address, "not carried over: %s", strings.Join(config.Unsupported, ", "))
	}
	return b, nil
}

// nameInstances gives each resource its name in the stack, and its identifier in the program.
func (c *converter) nameInstances() {
	for _, b := range c.ordered {
		for _, in := range b.instances {
			address, pkg := in.Address, in.provider.pkg
			var words []string
			for _, call := range address.Module {
				words = append(words, call.Name, call.Key.Text())
			}
			// In a module, "this" says nothing that the module's name does not.
			if address.Name != "this" || len(words) == 0 {
				words = append(words, address.Name)
			}
			name := joinWords(append(words, address.Key.Text()))
			token := pkg.token(address.Type)
			in.urn = c.urn(token, c.freeName(token, name))
			// Blocks of different types often share a name, so an identifier has the type in it.
			kind := strings.TrimPrefix(address.Type, pkg.Info.GetResourcePrefix()+"_")
			in.identifier = c.builder.Identifier(joinWords(append(words, kind, address.Key.Text())))
		}
	}
}

func joinWords(words []string) string {
	return strings.Join(slices.DeleteFunc(slices.Clone(words), func(word string) bool { return word == "" }), "-")
}

// freeName returns a name that no resource of a type has. A key may be any text, so what would make a URN hard to
// read or to type is replaced.
func (c *converter) freeName(token, wanted string) string {
	wanted = joinWords(strings.FieldsFunc(wanted, func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune("_./@", r)
	}))
	name := wanted
	for c.names[token+" "+name] > 0 {
		c.names[token+" "+wanted]++
		name = fmt.Sprintf("%s-%d", wanted, c.names[token+" "+wanted])
	}
	c.names[token+" "+name] = 1
	return name
}

// sortBlocks puts each block after those that it needs, and otherwise keeps the order of their addresses.
func (c *converter) sortBlocks() {
	for _, b := range c.ordered {
		for _, in := range b.instances {
			for _, address := range slices.Concat(in.Dependencies, in.provider.sources) {
				if needed := c.blocks[address]; needed != nil && needed != b {
					b.needs[needed] = true
				}
			}
		}
	}
	const visiting = -1
	unsorted := c.ordered
	c.ordered = nil
	var visit func(*block)
	visit = func(b *block) {
		b.rank = visiting
		for _, needed := range slices.SortedFunc(maps.Keys(b.needs), func(x, y *block) int { return cmp.Compare(x.address, y.address) }) {
			switch needed.rank {
			case 0:
				visit(needed)
			case visiting:
				// A state keeps the dependencies of an earlier configuration until the resource is next applied.
				delete(b.needs, needed)
				c.notef(b.address, "its recorded dependency on %s makes a cycle, and is left out", needed.address)
			}
		}
		c.ordered = append(c.ordered, b)
		b.rank = len(c.ordered)
	}
	for _, b := range unsorted {
		if b.rank == 0 {
			visit(b)
		}
	}
}

// scopedKey picks some of a block's instances: those in one instance of a module, and perhaps only those with one key.
type scopedKey struct {
	module string
	key    tfstate.Key
}

// scopeOf returns the module instance that an address shares with a block, and how many module blocks lead to it.
// Within that module, the address can depend only on the block's instances in the same instance of the module.
func (b *block) scopeOf(address tfstate.Address) (module string, depth int) {
	for depth < min(len(b.modules), len(address.Module)) && b.modules[depth] == address.Module[depth].Name {
		depth++
	}
	return address.Module[:depth].String(), depth
}

// visibleFrom returns the instances that an address can depend on, and those of them that have its key.
func (b *block) visibleFrom(address tfstate.Address) (all, sameKey []*instance) {
	module, depth := b.scopeOf(address)
	if b.scopes[depth] == nil {
		b.scopes[depth] = map[scopedKey][]*instance{}
		for _, in := range b.instances {
			for _, key := range in.scopedKeys(depth) {
				b.scopes[depth][key] = append(b.scopes[depth][key], in)
			}
		}
	}
	if key := keyBelow(address, depth); !key.IsZero() {
		sameKey = b.scopes[depth][scopedKey{module, key}]
	}
	return b.scopes[depth][scopedKey{module: module}], sameKey
}

// scopedKeys returns the keys that pick an instance, as seen from the module at some depth.
func (in *instance) scopedKeys(depth int) []scopedKey {
	module := in.Address.Module[:depth].String()
	return slices.Compact([]scopedKey{{module: module}, {module, keyBelow(in.Address, depth)}})
}

// keyBelow returns the first key in an address, after the module at some depth.
func keyBelow(address tfstate.Address, depth int) tfstate.Key {
	for _, call := range address.Module[depth:] {
		if !call.Key.IsZero() {
			return call.Key
		}
	}
	return address.Key
}
