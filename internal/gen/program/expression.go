package program

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/trestle-iac/trestle/pkg/tfshim"
)

// scope holds the names that loops bring in: count, each, and iterators.
type scope map[string]term

func (s scope) with(name string, value term) scope {
	inner := scope{}
	maps.Copy(inner, s)
	inner[name] = value
	return inner
}

// evaluate works out as much of an HCL expression as can be known, and gives code for the rest.
func (m *module) evaluate(expression hclsyntax.Expression, in scope) (term, error) {
	m.steps++
	m.depth++
	defer func() { m.depth-- }()
	if m.steps > maxSteps || m.depth > maxDepth {
		return null, errTooLarge
	}
	result, err := m.evaluateNode(expression, in)
	if err == nil && result.size() > maxTermSize {
		return null, errTooLarge
	}
	return result, err
}

func (m *module) evaluateNode(expression hclsyntax.Expression, in scope) (term, error) {
	switch e := expression.(type) {
	case *hclsyntax.LiteralValueExpr:
		return fromValue(e.Val), nil
	case *hclsyntax.ParenthesesExpr:
		return m.evaluate(e.Expression, in)
	case *hclsyntax.TemplateWrapExpr:
		return m.evaluate(e.Wrapped, in)
	case *hclsyntax.TemplateExpr:
		parts, err := m.evaluateAll(in, e.Parts...)
		if err != nil {
			return null, err
		}
		return m.template(parts)
	case *hclsyntax.TemplateJoinExpr:
		parts, err := m.evaluate(e.Tuple, in)
		if err != nil {
			return null, err
		}
		return m.join([]term{fromValue(cty.StringVal("")), parts})
	case *hclsyntax.TupleConsExpr:
		items, err := m.evaluateAll(in, e.Exprs...)
		return listOf(items...), err
	case *hclsyntax.ObjectConsExpr:
		return m.object(e, in)
	case *hclsyntax.ObjectConsKeyExpr:
		if word := hcl.ExprAsKeyword(e.Wrapped); word != "" && !e.ForceNonLiteral {
			return fromValue(cty.StringVal(word)), nil
		}
		return m.evaluate(e.Wrapped, in)
	case *hclsyntax.ScopeTraversalExpr:
		return m.reference(e.Traversal, in)
	case *hclsyntax.RelativeTraversalExpr:
		source, err := m.evaluate(e.Source, in)
		if err != nil {
			return null, err
		}
		return traverse(source, e.Traversal)
	case *hclsyntax.IndexExpr:
		operands, err := m.evaluateAll(in, e.Collection, e.Key)
		if err != nil {
			return null, err
		}
		return operands[0].index(operands[1])
	case *hclsyntax.SplatExpr:
		return m.splat(e, in)
	case *hclsyntax.AnonSymbolExpr:
		return in[splatItem], nil
	case *hclsyntax.ForExpr:
		return m.forExpression(e, in)
	case *hclsyntax.ConditionalExpr:
		return m.conditional(e, in)
	case *hclsyntax.BinaryOpExpr:
		return m.operation(e.Op, in, e.LHS, e.RHS)
	case *hclsyntax.UnaryOpExpr:
		return m.operation(e.Op, in, e.Val)
	case *hclsyntax.FunctionCallExpr:
		return m.call(e, in)
	}
	return null, &Refusal{Reason: "it has an expression that PCL lacks", Detail: fmt.Sprintf("%T", expression)}
}

func (m *module) evaluateAll(in scope, expressions ...hclsyntax.Expression) ([]term, error) {
	terms := make([]term, len(expressions))
	for i, expression := range expressions {
		var err error
		if terms[i], err = m.evaluate(expression, in); err != nil {
			return nil, err
		}
	}
	return terms, nil
}

func traverse(value term, steps hcl.Traversal) (_ term, err error) {
	for _, step := range steps {
		if value, err = value.index(fromValue(stepKey(step))); err != nil {
			return null, err
		}
	}
	return value, nil
}

func stepKey(step hcl.Traverser) cty.Value {
	switch step := step.(type) {
	case hcl.TraverseRoot:
		return cty.StringVal(step.Name)
	case hcl.TraverseAttr:
		return cty.StringVal(step.Name)
	case hcl.TraverseIndex:
		return step.Key
	}
	return null.value
}

const pythonAddsPoint = "Python would write a whole number with a decimal point"

// template joins the parts of a string. The result is a constant if they all are, and keeps the names that they have.
func (m *module) template(parts []term) (term, error) {
	var text, pending, code strings.Builder
	isKnown, hasCode := true, false
	// Text is escaped in whole runs, since "$" and "{" may come from two parts.
	flush := func() {
		quoted := String(pending.String())
		code.WriteString(string(quoted[1 : len(quoted)-1]))
		pending.Reset()
	}
	for _, part := range parts {
		value, ok := part.knownAs(cty.String)
		if ok {
			text.WriteString(value.AsString())
			if part.code == "" {
				pending.WriteString(value.AsString())
				continue
			}
		}
		part.expect(valueType{Type: cty.String})
		switch typ := part.valueType(); {
		case typ.Type == cty.Number && !typ.integer:
			m.unfit[Python] = pythonAddsPoint
		case typ.Type != cty.String && typ.Type != cty.Number:
			return null, mismatch(part, cty.String)
		}
		isKnown, hasCode = isKnown && ok, true
		// A dollar sign just before an interpolation would escape it.
		if before, found := strings.CutSuffix(pending.String(), "$"); found {
			trimmed := strings.TrimRight(before, "$")
			pending.Reset()
			pending.WriteString(trimmed)
			flush()
			code.WriteString(`${"` + before[len(trimmed):] + `$"}`)
		}
		flush()
		code.WriteString("${" + string(part.code) + "}")
	}
	flush()
	result := fromValue(cty.StringVal(text.String()))
	if !isKnown {
		result = computed("", cty.String)
	}
	if hasCode {
		result.code = Expr(`"` + code.String() + `"`)
	}
	return result, nil
}

func (m *module) object(e *hclsyntax.ObjectConsExpr, in scope) (term, error) {
	object := term{kind: objectTerm}
	for _, item := range e.Items {
		pair, err := m.evaluateAll(in, item.KeyExpr, item.ValueExpr)
		if err != nil {
			return null, err
		}
		key, ok := pair[0].knownAs(cty.String)
		if !ok {
			return null, errComputedKey
		}
		object.set(key.AsString(), pair[1])
	}
	return object, nil
}

var errAbsentBlock = &Refusal{Reason: "it counts or loops over a single block that may be absent"}

var errComputedKey = &Refusal{Reason: "it has a map with a computed key"}

// splatItem is the name in a scope for the element that a splat is at. No HCL name can equal it.
const splatItem = "*"

func (m *module) splat(e *hclsyntax.SplatExpr, in scope) (term, error) {
	source, err := m.evaluate(e.Source, in)
	if err != nil {
		return null, err
	}
	if typ := source.valueType(); source.kind == computedTerm && (typ.IsListType() || typ.IsSetType()) {
		const each = "[*]"
		item, err := m.evaluate(e.Each, in.with(splatItem, source.element(source.code+each)))
		if err == nil && item.kind != computedTerm {
			err = &Refusal{Reason: "it passes on a whole block, whose names differ in Pulumi"}
		}
		m.unfit[Go] = goLacksLoops
		// The parentheses end the splat, which would otherwise take in a later index.
		result := collectionOf("("+item.code+")", tfshim.List, item)
		result.ofInstances = source.isResource || source.ofInstances
		return result, err
	}
	if source.isNull() {
		return listOf(), nil
	}
	if source.kind != listTerm {
		source = listOf(source)
	}
	result := term{kind: listTerm, mayBeEmpty: source.mayBeEmpty}
	for _, item := range source.items {
		if item, err = m.evaluate(e.Each, in.with(splatItem, item)); err != nil {
			return null, err
		}
		result.items = append(result.items, item)
	}
	return result, nil
}

// entry is a key and a value of a collection.
type entry struct{ key, value term }

// entries lists a collection whose length is known, in the order of Terraform's loops.
func (t term) entries() ([]entry, bool) {
	entries := make([]entry, len(t.items))
	for i, item := range t.items {
		entries[i] = entry{fromValue(cty.NumberIntVal(int64(i))), item}
		if t.kind == objectTerm {
			entries[i].key = fromValue(cty.StringVal(t.keys[i]))
		} else if t.isSet {
			entries[i].key = item
		}
	}
	if t.kind == objectTerm {
		slices.SortFunc(entries, func(a, b entry) int { return strings.Compare(a.key.value.AsString(), b.key.value.AsString()) })
	}
	return entries, t.kind == listTerm || t.kind == objectTerm
}

// entryOf returns the entry that a loop over a computed collection is at, given the code for its key and its value.
func (t term) entryOf(key, value Expr) (entry, error) {
	t.expect(valueType{Type: cty.List(cty.String)})
	typ := t.valueType()
	if t.kind != computedTerm || !typ.IsCollectionType() {
		return entry{}, mismatch(t, cty.List(cty.DynamicPseudoType))
	}
	at := entry{computedInteger(key), t.element(value)}
	if typ.IsMapType() {
		at.key = computed(key, cty.String)
	} else if typ.IsSetType() || t.isSet || (t.shape != nil && t.shape.Kind == tfshim.Set) {
		at.key = at.value
	}
	return at, nil
}

// iteration is what one turn of a loop gives. The key is null in a list, and the condition is a bool.
type iteration struct{ key, value, condition term }

var always = fromValue(cty.True)

func (m *module) forExpression(e *hclsyntax.ForExpr, in scope) (term, error) {
	if e.Group {
		return null, &Refusal{Reason: "it has an expression that PCL lacks", Detail: "a for that groups its results"}
	}
	collection, err := m.evaluate(e.CollExpr, in)
	if err != nil {
		return null, err
	}
	return m.loopOver(collection, e.ValVar, e.KeyExpr != nil, func(at entry) (turn iteration, err error) {
		inner := in.with(e.KeyVar, at.key).with(e.ValVar, at.value)
		turn = iteration{null, null, always}
		if e.CondExpr != nil {
			turn.condition, err = m.evaluate(e.CondExpr, inner)
			if holds, ok := turn.condition.knownAs(cty.Bool); err != nil || (ok && holds.False()) {
				return turn, err
			}
		}
		if e.KeyExpr != nil {
			if turn.key, err = m.evaluate(e.KeyExpr, inner); err != nil {
				return turn, err
			}
		}
		turn.value, err = m.evaluate(e.ValExpr, inner)
		return turn, err
	})
}

// loopOver makes a list or a map from each entry of a collection. It unrolls the loop if the length is known.
func (m *module) loopOver(collection term, name string, isMap bool, body func(entry) (iteration, error)) (term, error) {
	if collection.mayBeEmpty {
		return null, errAbsentBlock
	}
	entries, isKnown := collection.entries()
	if !isKnown {
		return m.computedLoop(collection, name, isMap, body)
	}
	result := listOf()
	if isMap {
		result.kind = objectTerm
	}
	for _, at := range entries {
		turn, err := body(at)
		if err != nil {
			return null, err
		}
		holds, isDecided := turn.condition.knownAs(cty.Bool)
		key, hasKey := turn.key.knownAs(cty.String)
		switch {
		case !isDecided:
			return null, &Refusal{Reason: "it filters a literal by a computed condition"}
		case holds.False():
		case !isMap:
			result.items = append(result.items, turn.value)
		case hasKey:
			result.set(key.AsString(), turn.value)
		default:
			return null, errComputedKey
		}
	}
	return result, nil
}

const goLacksLoops = "Pulumi's Go generator does not write loops over values correctly"

func (m *module) computedLoop(collection term, name string, isMap bool, body func(entry) (iteration, error)) (term, error) {
	m.unfit[Go] = goLacksLoops
	// Pulumi's Python generator spells a loop's variable in two ways, unless it is one word.
	word := strings.ToLower(identifier(name))
	key, value := Expr(m.builder.Identifier(word+"key")), Expr(m.builder.Identifier(word, word+"item"))
	at, err := collection.entryOf(key, value)
	if err != nil {
		return null, err
	}
	turn, err := body(at)
	if err != nil {
		return null, err
	}
	codes, err := plainAll(turn.key, turn.value, turn.condition)
	if err != nil {
		return null, err
	}
	head := "for " + value + " in " + collection.code + " : "
	if strings.Contains(string(joinExprs(codes)), string(key)) {
		head = "for " + key + ", " + head[len("for "):]
	}
	var filter Expr
	if codes[2] != "true" {
		filter = " if " + codes[2]
	}
	kind, made := tfshim.List, &loop{before: "[" + head, after: filter + "]", body: turn.value}
	if isMap {
		kind, made.before, made.after = tfshim.Map, "{"+head+codes[0]+" => ", filter+"}"
	}
	result := collectionOf(made.before+codes[1]+made.after, kind, turn.value)
	result.loop, result.ofInstances = made, collection.isResource || collection.ofInstances
	return result, nil
}

func plainAll(terms ...term) ([]Expr, error) {
	codes := make([]Expr, len(terms))
	for i, t := range terms {
		var err error
		if codes[i], err = plain(t); err != nil {
			return nil, err
		}
	}
	return codes, nil
}

func (m *module) conditional(e *hclsyntax.ConditionalExpr, in scope) (term, error) {
	condition, err := m.evaluate(e.Condition, in)
	if err != nil {
		return null, err
	}
	if holds, ok := condition.knownAs(cty.Bool); ok {
		if holds.True() {
			return m.evaluate(e.TrueResult, in)
		}
		return m.evaluate(e.FalseResult, in)
	}
	test, err := primitive(condition, valueType{Type: cty.Bool})
	if err != nil {
		return null, err
	}
	results, err := m.evaluateAll(in, e.TrueResult, e.FalseResult)
	if err != nil {
		return null, err
	}
	typ, codes, err := alike(results)
	if err != nil {
		return null, err
	}
	return term{kind: computedTerm, code: "(" + test + " ? " + codes[0] + " : " + codes[1] + ")", typ: &typ}, nil
}

// alike writes primitives as values of one type. Any of them may be null.
func alike(terms []term) (valueType, []Expr, error) {
	typ := valueType{Type: cty.DynamicPseudoType, integer: true}
	for _, t := range terms {
		if own := t.valueType(); own.Type != cty.DynamicPseudoType {
			typ.integer = typ.integer && own.integer
			if typ.Type != cty.String {
				typ.Type = own.Type
			}
		}
	}
	if typ.Type == cty.DynamicPseudoType {
		typ = valueType{Type: cty.String}
	}
	codes := make([]Expr, len(terms))
	for i, t := range terms {
		var err error
		if t.isNull() {
			codes[i] = "null"
		} else if codes[i], err = primitive(t, typ); err != nil || !typ.IsPrimitiveType() {
			return typ, nil, &Refusal{Reason: "it chooses between or compares values that are not strings, numbers or bools"}
		}
	}
	return typ, codes, nil
}

var operators = map[*hclsyntax.Operation]Expr{
	hclsyntax.OpLogicalOr: "||", hclsyntax.OpLogicalAnd: "&&", hclsyntax.OpLogicalNot: "!",
	hclsyntax.OpEqual: "==", hclsyntax.OpNotEqual: "!=",
	hclsyntax.OpGreaterThan: ">", hclsyntax.OpGreaterThanOrEqual: ">=", hclsyntax.OpLessThan: "<", hclsyntax.OpLessThanOrEqual: "<=",
	hclsyntax.OpAdd: "+", hclsyntax.OpSubtract: "-", hclsyntax.OpMultiply: "*", hclsyntax.OpDivide: "/", hclsyntax.OpModulo: "%",
	hclsyntax.OpNegate: "-",
}

func (m *module) operation(op *hclsyntax.Operation, in scope, expressions ...hclsyntax.Expression) (term, error) {
	operands, err := m.evaluateAll(in, expressions...)
	if err != nil {
		return null, err
	}
	if result, folded, err := fold(string(operators[op]), op.Impl, operands); folded {
		return result, err
	}
	for _, operand := range operands {
		operand.expect(valueType{Type: op.Impl.Params()[0].Type})
	}
	// Terraform converts neither side of an equality, so 2 is not "2".
	if left, right := operands[0].valueType().Type, operands[len(operands)-1].valueType().Type; left != right && left.IsPrimitiveType() &&
		right.IsPrimitiveType() && (op == hclsyntax.OpEqual || op == hclsyntax.OpNotEqual) && !operands[0].isNull() && !operands[1].isNull() {
		return null, mismatch(operands[1], left)
	}
	typ, codes, err := alike(operands)
	if want := op.Impl.Params()[0].Type; err == nil && want != cty.DynamicPseudoType && want != typ.Type {
		err = mismatch(operands[0], want)
	}
	if err != nil {
		return null, err
	}
	if op == hclsyntax.OpDivide {
		m.unfit[Go] = "Go would round the result of a division"
	}
	code := operators[op] + " " + codes[len(codes)-1]
	if len(codes) == 2 {
		code = codes[0] + " " + code
	} else if op == hclsyntax.OpNegate && strings.HasPrefix(string(codes[0]), "(- ") {
		// TypeScript would read two signs as a decrement.
		code = "0 " + code
	}
	result := computed("("+code+")", op.Type)
	result.typ.integer = op.Type == cty.Number && typ.integer && op != hclsyntax.OpDivide
	return result, nil
}
