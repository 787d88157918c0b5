package tfstate

import (
	"cmp"
	"encoding/json"
	"fmt"
	"strconv"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/hashicorp/hcl/v2/hclwrite"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/gocty"
)

// Key tells the instances of a block apart. The zero Key is that of a block with neither count nor for_each.
type Key struct {
	kind  keyKind
	index int
	name  string
}

type keyKind uint8

const (
	noKey keyKind = iota
	countKey
	eachKey
)

// Index returns the key that count gives.
func Index(i int) Key { return Key{kind: countKey, index: i} }

// Name returns the key that for_each gives.
func Name(name string) Key { return Key{kind: eachKey, name: name} }

// IsZero reports whether there is no key.
func (k Key) IsZero() bool { return k.kind == noKey }

// IsIndex reports whether the key comes from count.
func (k Key) IsIndex() bool { return k.kind == countKey }

// Text returns the key with no brackets or quotes.
func (k Key) Text() string {
	if k.kind == countKey {
		return strconv.Itoa(k.index)
	}
	return k.name
}

// String returns the key as it stands in an address.
func (k Key) String() string {
	switch k.kind {
	case countKey:
		return "[" + k.Text() + "]"
	case eachKey:
		return "[" + string(hclwrite.TokensForValue(cty.StringVal(k.name)).Bytes()) + "]"
	}
	return ""
}

func (k Key) compare(other Key) int {
	return cmp.Or(cmp.Compare(k.kind, other.kind), cmp.Compare(k.index, other.index), cmp.Compare(k.name, other.name))
}

// MarshalJSON writes a number or a string.
func (k Key) MarshalJSON() ([]byte, error) {
	if k.kind == countKey {
		return json.Marshal(k.index)
	}
	return json.Marshal(k.name)
}

// UnmarshalJSON reads a number or a string.
func (k *Key) UnmarshalJSON(text []byte) error {
	switch {
	case string(text) == "null":
	case json.Unmarshal(text, &k.name) == nil:
		k.kind = eachKey
	case json.Unmarshal(text, &k.index) == nil:
		k.kind = countKey
	default:
		return fmt.Errorf("the index_key %.40s is neither a whole number nor a string", text)
	}
	return nil
}

// Call is one instance of a module block.
type Call struct {
	Name string
	Key  Key
}

// Module is the address of a module's instance. It is empty for the root module.
type Module []Call

// IsZero reports whether this is the root module.
func (m Module) IsZero() bool { return len(m) == 0 }

// Names returns the names of the module blocks that lead to the module.
func (m Module) Names() []string {
	names := make([]string, len(m))
	for i, call := range m {
		names[i] = call.Name
	}
	return names
}

func (m Module) String() string { return strings.TrimSuffix(m.prefix(), ".") }

func (m Module) prefix() string {
	var text strings.Builder
	for _, call := range m {
		text.WriteString("module." + call.Name + call.Key.String() + ".")
	}
	return text.String()
}

// MarshalText writes the address.
func (m Module) MarshalText() ([]byte, error) { return []byte(m.String()), nil }

// UnmarshalText reads the address.
func (m *Module) UnmarshalText(text []byte) error {
	module, rest, ok := parseAddress(string(text))
	if len(text) > 0 && (!ok || len(rest) > 0) {
		return fmt.Errorf("%.200q is not the address of a module", text)
	}
	*m = module
	return nil
}

// Address names an instance of a resource or of a data source.
type Address struct {
	Module     Module
	IsData     bool
	Type, Name string
	Key        Key
}

func (a Address) String() string { return a.Module.prefix() + a.Local() + a.Key.String() }

// Local returns what the instance's own module calls its block, such as aws_vpc.main or data.aws_region.here.
func (a Address) Local() string {
	if a.IsData {
		return "data." + a.Type + "." + a.Name
	}
	return a.Type + "." + a.Name
}

// Block returns the address with no keys, which is that of a block in the configuration.
func (a Address) Block() string { return BlockAddress(a.Module.Names(), a.Local()) }

// BlockAddress returns the address of a block in the module that some module blocks lead to.
func BlockAddress(modules []string, local string) string {
	var text strings.Builder
	for _, name := range modules {
		text.WriteString("module." + name + ".")
	}
	return text.String() + local
}

// MarshalText writes the address.
func (a Address) MarshalText() ([]byte, error) { return []byte(a.String()), nil }

// UnmarshalText reads the address of a managed resource's instance.
func (a *Address) UnmarshalText(text []byte) error {
	module, rest, ok := parseAddress(string(text))
	if !ok || len(rest) != 2 || !rest[0].Key.IsZero() {
		return fmt.Errorf("%.200q is not the address of a resource", text)
	}
	*a = Address{Module: module, Type: rest[0].Name, Name: rest[1].Name, Key: rest[1].Key}
	return nil
}

// Provider is the address of a provider's configuration.
type Provider struct {
	Module Module
	// Source is host/namespace/type.
	Source string
	Alias  string
	Key    Key
}

// IsZero reports whether there is no address.
func (p Provider) IsZero() bool { return p.Source == "" }

// Type returns the last part of the source.
func (p Provider) Type() string { return p.Source[strings.LastIndex(p.Source, "/")+1:] }

func (p Provider) String() string {
	text := p.Module.prefix() + "provider" + Name(p.Source).String()
	if p.Alias != "" {
		text += "." + p.Alias
	}
	return text + p.Key.String()
}

// MarshalText writes the address.
func (p Provider) MarshalText() ([]byte, error) { return []byte(p.String()), nil }

// UnmarshalText reads the address.
func (p *Provider) UnmarshalText(text []byte) error {
	module, rest, ok := parseAddress(string(text))
	switch {
	case !ok || len(rest) == 0 || rest[0].Name != "provider":
	case rest[0].Key.IsZero():
		return fmt.Errorf("the provider %.200q is named as Terraform 0.12 did; apply once with Terraform 0.13 or later", text)
	case len(rest) <= 2 && strings.Count(rest[0].Key.name, "/") == 2:
		*p = Provider{Module: module, Source: rest[0].Key.name}
		if len(rest) == 2 {
			p.Alias, p.Key = rest[1].Name, rest[1].Key
		}
		return nil
	}
	return fmt.Errorf("%.200q is not the address of a provider", text)
}

// parseAddress splits an address into its module and the names that follow, each with any key.
func parseAddress(text string) (module Module, rest []Call, ok bool) {
	traversal, diagnostics := hclsyntax.ParseTraversalAbs([]byte(text), "", hcl.InitialPos)
	if diagnostics.HasErrors() {
		return nil, nil, false
	}
	rest = []Call{{Name: traversal.RootName()}}
	for _, step := range traversal[1:] {
		switch step := step.(type) {
		case hcl.TraverseAttr:
			rest = append(rest, Call{Name: step.Name})
		case hcl.TraverseIndex:
			var index int
			switch key := &rest[len(rest)-1].Key; {
			case !key.IsZero():
				return nil, nil, false
			case step.Key.Type() == cty.String:
				*key = Name(step.Key.AsString())
			case gocty.FromCtyValue(step.Key, &index) == nil:
				*key = Index(index)
			default:
				return nil, nil, false
			}
		}
	}
	for len(rest) >= 2 && rest[0] == (Call{Name: "module"}) {
		module, rest = append(module, rest[1]), rest[2:]
	}
	return module, rest, true
}
