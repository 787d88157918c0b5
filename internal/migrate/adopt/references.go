package adopt

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
	"unicode"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"

	"github.com/trestle-iac/trestle/internal/gen/program"
	"github.com/trestle-iac/trestle/internal/migrate/tfconfig"
	"github.com/trestle-iac/trestle/internal/migrate/tfstate"
	"github.com/trestle-iac/trestle/internal/pulumi/marshal"
	"github.com/trestle-iac/trestle/internal/pulumi/secrets"
	"github.com/trestle-iac/trestle/internal/shape"
	"github.com/trestle-iac/trestle/pkg/tfshim"
)

// A value is a reference if it equals an output that it may have come from. A state does not say which outputs those
// are, so the configuration does: the attribute must be named on the value's way from a recorded dependency.

// minPartLength is the length of the shortest output that is looked for inside a longer string.
const minPartLength = 4

// commonNames are the attributes that are tried where the configuration no longer has the block.
var commonNames = map[string]bool{"id": true, "arn": true, "name": true, "result": true}

// reference is a string or a number among a resource's outputs.
type reference struct {
	target   *instance
	path     resource.PropertyPath
	isSecret bool
	// mayBeAbsent says that the output's type is optional.
	mayBeAbsent bool
}

func (r reference) code() program.Expr { return program.Access(r.target.identifier, r.path) }

// leaf is a string or a number, as text.
type leaf struct {
	text     string
	isNumber bool
}

func leafOf(v resource.PropertyValue) (leaf, bool) {
	switch v := v.V.(type) {
	case string:
		return leaf{text: v}, v != ""
	case float64:
		return leaf{strconv.FormatFloat(v, 'f', -1, 64), true}, true
	}
	return leaf{}, false
}

type indexKey struct {
	attribute string
	depth     int
}

// valueIndex finds which instance of a block has a value in one attribute.
type valueIndex struct {
	references map[scopedLeaf]reference
	// lengths holds the length of each string, longest first.
	lengths []int
	// secrets holds the secret ones, even those that the language cannot refer to.
	secrets map[string]bool
}

type scopedLeaf struct {
	scopedKey
	leaf
}

// index builds the index of an attribute, as seen from the module at some depth. The block must be in the program.
func (b *block) index(member *shape.Shape, depth int, language program.Language) *valueIndex {
	key := indexKey{member.TerraformName, depth}
	if b.indexes[key] != nil {
		return b.indexes[key]
	}
	index, lengths := &valueIndex{references: map[scopedLeaf]reference{}, secrets: map[string]bool{}}, map[int]bool{}
	for _, in := range b.instances {
		scopes := in.scopedKeys(depth)
		add := func(l leaf, r reference) {
			lengths[len(l.text)] = true
			for _, scope := range scopes {
				if _, taken := index.references[scopedLeaf{scope, l}]; !taken {
					index.references[scopedLeaf{scope, l}] = r
				}
			}
		}
		output := in.stored.Outputs[member.Name]
		if id := resource.NewProperty(in.stored.ID); member.TerraformName == "id" && marshal.Bare(output).DeepEquals(id) {
			add(leaf{text: in.stored.ID}, reference{target: in, path: resource.PropertyPath{"id"}})
		} else if member.Name != "id" {
			at := reference{target: in, path: resource.PropertyPath{string(member.Name)}, mayBeAbsent: mayBeAbsent(member)}
			eachReference(member, output, at, language, add)
			eachReference(member, output, at, program.YAML, func(l leaf, r reference) {
				if r.isSecret {
					index.secrets[l.text] = true
				}
			})
		}
	}
	index.lengths = slices.SortedFunc(maps.Keys(lengths), func(a, b int) int { return b - a })
	b.indexes[key] = index
	return index
}

// masker returns what finds copies of the block's secrets. The block must be in the program.
func (b *block) masker() *secrets.CallMasker {
	if b.secrets == nil {
		b.secrets = secrets.NewMasker()
		for _, in := range b.instances {
			b.secrets.ForCall().Learn(in.adoption.Resource.Root, in.stored.Outputs)
		}
	}
	// A call with no secrets of its own masks only those that cannot be in a text by chance.
	return b.secrets.ForCall()
}

// eachReference visits the strings and numbers in an output that a language can refer to.
func eachReference(s *shape.Shape, v resource.PropertyValue, at reference, language program.Language, visit func(leaf, reference)) {
	v, isSecret := marshal.Unwrap(v)
	at.isSecret = at.isSecret || isSecret
	for s.Flat {
		s = s.Elem
	}
	visitPart := func(step any, partShape *shape.Shape, part resource.PropertyValue) {
		below := reference{target: at.target, path: append(slices.Clip(at.path), step), isSecret: at.isSecret}
		below.mayBeAbsent = s.Kind == tfshim.Object && mayBeAbsent(partShape)
		eachReference(partShape, part, below, language, visit)
	}
	switch l, isLeaf := leafOf(v); {
	case s.Kind == tfshim.Dynamic && language != program.YAML:
	case isLeaf:
		visit(l, at)
	// Pulumi's generator writes Go that does not compile for these.
	case language == program.Go && (at.mayBeAbsent || s.Kind == tfshim.Map):
	case v.IsArray():
		for i, elem := range v.ArrayValue() {
			visitPart(i, cmp.Or(s.Elem, s), elem)
		}
	case v.IsObject():
		for _, key := range v.ObjectValue().StableKeys() {
			if member := s.Member(key); member != nil {
				visitPart(string(key), member, v.ObjectValue()[key])
			} else if program.CanAccess(string(key)) {
				visitPart(program.Key(key), cmp.Or(s.Elem, s), v.ObjectValue()[key])
			}
		}
	}
}

// mayBeAbsent reports whether an SDK gives an output a type that allows no value.
func mayBeAbsent(member *shape.Shape) bool {
	return !member.Required && !member.Computed && member.Info.Default == nil
}

// finder looks for the outputs that one input may have come from.
type finder struct {
	sources []source
	// lengths holds the lengths of all the sources' strings, longest first.
	lengths []int
	// isTyped says that the language takes an optional output only for an optional input.
	isTyped bool
	// maskers has one for each block that is searched.
	maskers []*secrets.CallMasker
}

type source struct {
	index  *valueIndex
	scopes []scopedKey
}

// newFinder returns the finder for an input at an address. It looks in those of the blocks that are among the input's
// origins, or in all of them if those are not known.
func (c *converter) newFinder(at tfstate.Address, blocks map[*block]bool, origins *tfconfig.Origins) finder {
	names, certain := commonNames, map[string]bool(nil)
	var searched []*block
	if origins == nil {
		searched = slices.Collect(maps.Keys(blocks))
	} else {
		names, certain = origins.Names, origins.Attributes
		for address := range origins.Blocks {
			if b := c.blocks[address]; b != nil && (blocks == nil || blocks[b]) {
				searched = append(searched, b)
			}
		}
	}
	// A value that passes through several resources is taken from the last.
	slices.SortFunc(searched, func(a, b *block) int { return b.rank - a.rank })
	f := finder{isTyped: c.Language == program.TypeScript || c.Language == program.Go}
	var uncertain []source
	for _, b := range searched {
		if b.instances[len(b.instances)-1].stored == nil {
			continue
		}
		f.maskers = append(f.maskers, b.masker())
		module, depth := b.scopeOf(at)
		for _, member := range b.instances[0].adoption.Resource.Root.Members {
			if names[member.TerraformName] && !member.Hidden {
				index := b.index(member, depth, c.Language)
				s := source{index, []scopedKey{{module, keyBelow(at, depth)}, {module: module}}}
				if certain[b.address+"."+member.TerraformName] {
					f.sources = append(f.sources, s)
				} else {
					uncertain = append(uncertain, s)
				}
				f.lengths = append(f.lengths, index.lengths...)
			}
		}
	}
	f.sources = append(f.sources, uncertain...)
	slices.SortFunc(f.lengths, func(a, b int) int { return b - a })
	f.lengths = slices.Compact(f.lengths)
	return f
}

// whole returns the output that equals a value. Of several, it prefers the instance with the dependent's own key.
func (f finder) whole(l leaf, isOptional bool) (reference, bool) {
	for _, s := range f.sources {
		for _, scope := range s.scopes {
			if r, found := s.index.references[scopedLeaf{scope, l}]; found && (isOptional || !r.mayBeAbsent || !f.isTyped) {
				return r, true
			}
		}
	}
	return reference{}, false
}

// reveals reports whether a text holds a secret of a resource that it may have come from. Terraform's own mark is lost
// where a provider copies a secret into a plain attribute.
func (f finder) reveals(text string) bool {
	return slices.ContainsFunc(f.sources, func(s source) bool { return s.index.secrets[text] }) ||
		slices.ContainsFunc(f.maskers, func(m *secrets.CallMasker) bool { return m.Mask(text) != text })
}

// part is a piece of a string: an output if it has a target, and otherwise literal.
type part struct {
	text string
	reference
}

// split cuts a string at the outputs in it, such as an ARN in a policy. An output never starts or ends inside a word.
func (f finder) split(text string) (parts []part) {
	isWord := func(i int) bool {
		return text[i] > unicode.MaxASCII || unicode.IsLetter(rune(text[i])) || unicode.IsDigit(rune(text[i]))
	}
	isEdge := func(i int) bool { return i == 0 || i == len(text) || !isWord(i-1) || !isWord(i) }
	done := 0
	for start := 0; start < len(text) && len(f.lengths) > 0; start++ {
		if start < done || !isEdge(start) {
			continue
		}
		for _, length := range f.lengths {
			end := start + length
			if length < minPartLength || end > len(text) || !isEdge(end) {
				continue
			}
			if r, found := f.whole(leaf{text: text[start:end]}, false); found {
				parts, done = append(parts, part{text: text[done:start]}, part{text[start:end], r}), end
				break
			}
		}
	}
	return slices.DeleteFunc(append(parts, part{text: text[done:]}), func(p part) bool { return p.text == "" })
}
