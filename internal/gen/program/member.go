package program

import (
	"cmp"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/trestle-iac/trestle/internal/shape"
	"github.com/trestle-iac/trestle/internal/shape/tokenname"
	"github.com/trestle-iac/trestle/pkg/tfshim"
)

// memberBlock is a resource, data or ephemeral block of the package.
type memberBlock struct {
	*hclsyntax.Block
	category tfshim.Category
	token    string
	// root describes the block's arguments, and result its value.
	root, result *shape.Shape
	comment      string
}

// member converts a block. Its value is a list or a map of instances if it has a count or a for_each.
func (m *module) member(d *declaration, key memberKey, syntax *hclsyntax.Block) (term, error) {
	root, err := m.shape(key)
	if err != nil {
		return null, err
	}
	m.hasMembers = true
	block := memberBlock{syntax, key.category, m.token(key), root, cmp.Or(m.outputs[key], root), d.comment}
	count, forEach := syntax.Body.Attributes["count"], syntax.Body.Attributes["for_each"]
	if count == nil && forEach == nil {
		return m.instance(block, block.Labels[1], nil, "")
	}
	over, err := m.evaluate(cmp.Or(count, forEach).Expr, nil)
	if err != nil {
		return null, err
	}
	if count != nil {
		return m.counted(block, over)
	}
	return m.forEach(block, over)
}

func (m *module) counted(block memberBlock, count term) (term, error) {
	at := func(index term) scope {
		return scope{"count": term{kind: objectTerm, keys: []string{"index"}, items: []term{index}}}
	}
	number, isKnown := count.knownAs(cty.Number)
	if !isKnown || (!m.unroll && block.category == tfshim.Resources) {
		code, err := primitive(count, valueType{Type: cty.Number, integer: true})
		if err != nil {
			return null, err
		}
		return m.ranged(block, tfshim.List, at(computedInteger("range.value")), code)
	}
	n, _ := number.AsBigFloat().Int64()
	if n > maxInstances {
		return null, errTooLarge
	}
	instances := listOf()
	for i := range n {
		index := fromValue(cty.NumberIntVal(i))
		instance, err := m.instance(block, block.Labels[1]+"-"+string(literal(index.value)), at(index), "")
		if err != nil {
			return null, err
		}
		instances.items, block.comment = append(instances.items, instance), ""
	}
	return instances, nil
}

// forEach unrolls a known collection always, since its values may have to be fitted to each of their uses.
func (m *module) forEach(block memberBlock, collection term) (term, error) {
	at := func(e entry) scope { return scope{"each": e.object()} }
	// Terraform takes only a set or a map here.
	collection.isSet = true
	entries, isKnown := collection.entries()
	if !isKnown {
		current, err := collection.entryOf("range.key", "range.value")
		if err != nil {
			return null, err
		}
		m.unfit[Go] = goLacksLoops
		instances, err := m.ranged(block, tfshim.Map, at(current), collection.code)
		if !collection.valueType().IsMapType() {
			// PCL keeps these instances in a list, so their keys cannot be used.
			return term{kind: computedTerm, code: instances.code, isResource: true}, err
		}
		return instances, err
	}
	if len(entries) > maxInstances {
		return null, errTooLarge
	}
	instances := term{kind: objectTerm}
	for _, e := range entries {
		key, ok := e.key.knownAs(cty.String)
		if !ok {
			return null, errComputedKey
		}
		instance, err := m.instance(block, block.Labels[1]+"-"+key.AsString(), at(e), "")
		if err != nil {
			return null, err
		}
		instances.set(key.AsString(), instance)
		block.comment = ""
	}
	return instances, nil
}

// object returns an entry as "each" and the iterator of a dynamic block have it.
func (e entry) object() term {
	return term{kind: objectTerm, keys: []string{"key", "value"}, items: []term{e.key, e.value}}
}

// ranged writes one resource that stands for all the instances.
func (m *module) ranged(block memberBlock, kind tfshim.Kind, in scope, over Expr) (term, error) {
	if block.category != tfshim.Resources {
		return null, &Refusal{Reason: "it repeats a data source a computed number of times"}
	}
	m.hasLoops = true
	// Python's generator writes texts and keys correctly only outside a range.
	if strings.ContainsAny(string(over), `".`) && !m.isEventual(over) {
		name := m.builder.Identifier(block.Labels[1] + map[tfshim.Kind]string{tfshim.List: "_count", tfshim.Map: "_items"}[kind])
		m.builder.AddLocal(name, over)
		over = Expr(name)
	}
	instance, err := m.instance(block, block.Labels[1], in, over)
	return collectionOf(instance.code, kind, instance), err
}

// instance writes a resource, or the call of a data source.
func (m *module) instance(block memberBlock, name string, in scope, over Expr) (term, error) {
	_, _, typeName := tokenname.Split(block.token)
	if block.category != tfshim.Resources {
		typeName = strings.TrimPrefix(typeName, "get")
	}
	identifier := m.builder.Identifier(name, name+"_"+typeName)
	m.eventual[identifier] = true
	skipped := []string{"count", "for_each", "depends_on", "provider", "lifecycle"}
	if timeouts := block.root.TerraformMember("timeouts"); timeouts != nil && timeouts.Hidden {
		skipped = append(skipped, "timeouts")
	}
	arguments, err := m.completeArguments(block.Body, block.root, in, skipped...)
	if err != nil {
		return null, err
	}
	inputs, err := fitMembers(arguments, block.root)
	if err != nil {
		return null, err
	}
	options, err := m.options(block, inputs, in)
	if err != nil {
		return null, err
	}
	value := fromProvider(Expr(identifier), block.result)
	if block.category == tfshim.Resources {
		if over != "" {
			options = slices.Insert(options, 0, Property{"range", over})
		}
		m.builder.AddResource(Resource{identifier, name, block.token, block.comment, inputs, options})
		value.isResource = true
		return value, nil
	}
	call := []Expr{Object(inputs)}
	if len(options) > 0 {
		call = append(call, Object(options))
	}
	m.builder.AddInvoke(identifier, block.comment, block.token, call...)
	return value, nil
}

func (m *module) completeArguments(body *hclsyntax.Body, s *shape.Shape, in scope, skipped ...string) (term, error) {
	arguments, err := m.arguments(body, s, in, skipped...)
	if err != nil {
		return null, err
	}
	// A misspelt argument is reported as such, and not made up for.
	for _, name := range arguments.keys {
		if s.TerraformMember(name) == nil {
			return null, unknownArgument(name)
		}
	}
	return m.complete(arguments, s)
}

// arguments evaluates a body's attributes and nested blocks, as one object in the order in which they are written.
func (m *module) arguments(body *hclsyntax.Body, s *shape.Shape, in scope, skipped ...string) (term, error) {
	object, position := term{kind: objectTerm}, map[string]int{}
	for _, attribute := range attributesInOrder(body) {
		if slices.Contains(skipped, attribute.Name) {
			continue
		}
		value, err := m.evaluate(attribute.Expr, in)
		if err != nil {
			return null, within(attribute.Name, err)
		}
		object.set(attribute.Name, value)
		position[attribute.Name] = attribute.SrcRange.Start.Byte
	}
	for _, block := range body.Blocks {
		name := block.Type
		if name == "dynamic" && len(block.Labels) == 1 {
			name = block.Labels[0]
		}
		if slices.Contains(skipped, name) {
			continue
		}
		if err := m.addBlock(&object, block, name, s.TerraformMember(name), in); err != nil {
			return null, within(name, err)
		}
		position[name] = cmp.Or(position[name], block.TypeRange.Start.Byte)
	}
	ordered := term{kind: objectTerm}
	for _, key := range slices.SortedFunc(slices.Values(object.keys), func(a, b string) int { return position[a] - position[b] }) {
		value, _ := object.member(key)
		ordered.set(key, value)
	}
	return ordered, nil
}

// addBlock adds a nested or dynamic block to the member of an object that holds the blocks of its name.
func (m *module) addBlock(object *term, block *hclsyntax.Block, name string, s *shape.Shape, in scope) error {
	switch {
	case s == nil && (name == "provisioner" || name == "connection"):
		return &Refusal{Reason: "it has a block that Pulumi programs lack"}
	case s == nil:
		return unknownArgument("")
	case s.Kind == tfshim.Map && s.Elem.IsPrimitive() && len(block.Labels)+len(block.Body.Blocks) == 0:
		// Before Terraform 0.12 a map could be written as a block.
		value, err := m.arguments(block.Body, s, in)
		object.set(name, value)
		return err
	}
	element := cmp.Or(s.Elem, s)
	if element.Kind != tfshim.Object || (block.Type != "dynamic" && (s.Kind == tfshim.Map) != (len(block.Labels) == 1)) {
		return &Refusal{Reason: "it gives a value of the wrong type", Detail: "block for " + s.Type.FriendlyName()}
	}
	added, err := m.blockValues(block, element, in)
	if err != nil {
		return err
	}
	existing, found := object.member(name)
	switch {
	case s.Kind == tfshim.Map && block.Type != "dynamic":
		existing.kind = objectTerm
		existing.set(block.Labels[0], added.items[0])
		added = existing
	case s.Kind == tfshim.Object && !found && added.kind == listTerm && len(added.items) <= 1:
		added = append(added.items, null)[0]
	case s.Kind == tfshim.Object:
		return &Refusal{Reason: "it repeats a block that may appear once"}
	case found:
		if added, err = combine("concat", []term{existing, added}); err != nil {
			return err
		}
	}
	object.set(name, added)
	return nil
}

// blockValues returns the list of objects that a block stands for.
func (m *module) blockValues(block *hclsyntax.Block, element *shape.Shape, in scope) (term, error) {
	if m.depth++; m.depth > maxDepth {
		return null, errTooLarge
	}
	defer func() { m.depth-- }()
	if block.Type != "dynamic" {
		value, err := m.completeArguments(block.Body, element, in)
		return listOf(value), err
	}
	forEach := block.Body.Attributes["for_each"]
	if forEach == nil || len(block.Labels) != 1 || len(block.Body.Blocks) != 1 || block.Body.Blocks[0].Type != "content" {
		return null, &Refusal{Reason: "it is not valid HCL", Detail: "a dynamic block needs a for_each and one content block"}
	}
	iterator := block.Labels[0]
	if attribute := block.Body.Attributes["iterator"]; attribute != nil {
		iterator = hcl.ExprAsKeyword(attribute.Expr)
	}
	collection, err := m.evaluate(forEach.Expr, in)
	if err != nil {
		return null, err
	}
	return m.loopOver(collection, iterator, false, func(at entry) (iteration, error) {
		value, err := m.completeArguments(block.Body.Blocks[0].Body, element, in.with(iterator, at.object()))
		return iteration{null, value, always}, err
	})
}

// providerFunction writes the call of a provider-defined function.
func (m *module) providerFunction(provider, name string, arguments []term) (term, error) {
	entry := m.provider.Functions[name]
	if !m.isOwnProvider(provider) || entry == nil || entry.Tok == "" {
		return null, lacksFunction(name)
	}
	function, err := shape.CompileFunction(m.provider, name)
	if err != nil {
		return null, err
	}
	if fixed := len(function.Order) - 1; function.Schema.Variadic != nil && len(arguments) >= fixed {
		arguments = append(arguments[:fixed:fixed], listOf(arguments[fixed:]...))
	}
	if len(arguments) != len(function.Order) {
		return null, &Refusal{Reason: "it has an expression that fails", Detail: name + ": wrong number of arguments"}
	}
	var call []Expr
	for i, parameter := range function.Order {
		code, err := fit(arguments[i], parameter)
		if err != nil {
			return null, within(name, err)
		}
		call = append(call, code)
	}
	m.hasMembers = true
	identifier := m.builder.Identifier(name + "_result")
	m.eventual[identifier] = true
	m.builder.AddInvoke(identifier, "", string(entry.Tok), call...)
	return fromProvider(Expr(identifier), function.Result), nil
}
