package schemagen

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"strings"

	pschema "github.com/pulumi/pulumi/pkg/v3/codegen/schema"

	"github.com/trestle-iac/trestle/internal/gen/docs"
	"github.com/trestle-iac/trestle/internal/shape"
	"github.com/trestle-iac/trestle/internal/shape/tokenname"
)

// shareAbove is the number of nested types above which an owner's identical types may share a name.
const shareAbove = 200

// extraLayout is the layout of an author's own type, which equals no generated one.
const extraLayout = -1

// claim records which type has a token. Two objects have the same layout if their types differ only in descriptions.
type claim struct {
	token  string
	layout int
}

// owner generates the types nested in one resource or function. It works breadth first, so that a shared type is
// named after its shallowest use, and visits a block that is repeated in the compiled shape only once.
type owner struct {
	*generator
	label, module, name string
	page                docs.Page
	// hasState says that even the outputs can be written, to look a resource up.
	hasState     bool
	isDataSource bool

	// fieldNames maps the Terraform name of each field, at any depth, to its Pulumi name.
	fieldNames map[string]string
	// layoutOf remembers the layout of each object.
	layoutOf map[objectUse]int
	// shared holds the token of each layout. It is nil unless the owner shares types.
	shared map[int]string
	queue  []pendingType
	faults map[string]bool
}

// objectUse identifies an object by its first member, which the repeats of a compiled block have in common.
type objectUse struct {
	first *shape.Shape
	use   direction
}

type pendingType struct {
	token  string
	object *shape.Shape
	at     site
}

func (g *generator) newOwner(label, module, name string, page docs.Page, root *shape.Shape) *owner {
	o := &owner{
		generator: g, label: label, module: module, name: name, page: page,
		fieldNames: map[string]string{}, layoutOf: map[objectUse]int{}, faults: map[string]bool{},
	}
	if nested := o.survey(root, map[*shape.Shape]int{}); nested > shareAbove && g.provider.ShareTypes {
		o.shared = map[int]string{}
	}
	return o
}

// survey fills fieldNames, and counts the object types below an object, stopping just past shareAbove.
func (o *owner) survey(object *shape.Shape, counted map[*shape.Shape]int) int {
	if len(object.Members) == 0 {
		return 0
	}
	if count, done := counted[object.Members[0]]; done {
		return count
	}
	members, count := visible(object), 0
	for _, member := range members {
		if o.fieldNames[member.TerraformName] == "" {
			o.fieldNames[member.TerraformName] = string(member.Name)
		}
	}
	for _, member := range members {
		if inner := innermost(member); isObject(inner) {
			count = min(count+1+o.survey(inner, counted), shareAbove+1)
		}
	}
	counted[object.Members[0]] = count
	return count
}

// declare returns the reference to an object's type, and queues the type if it is new.
//
// A type whose name a different type has taken gets a suffix. That depends on nothing but the type's own place, so no
// other resource can change it.
func (o *owner) declare(object *shape.Shape, at site) string {
	layout := o.layout(object, at.use)
	if token, found := o.shared[layout]; found && !at.named {
		return "#/types/" + token
	}
	name := at.name
	for {
		token := o.spec.Name + ":" + o.module + "/" + name + ":" + name
		holder, taken := o.claims[tokenname.Key(token)]
		if !taken {
			holder = claim{token, layout}
			o.claims[tokenname.Key(token)] = holder
			o.queue = append(o.queue, pendingType{token, object, at})
		}
		if holder.layout == layout {
			if _, found := o.shared[layout]; !found && o.shared != nil {
				o.shared[layout] = holder.token
			}
			return "#/types/" + holder.token
		}
		if at.named {
			o.fail(at, fmt.Errorf("its type is given the name %s, which a different type has", name))
		}
		name += fmt.Sprintf("X%.3x", sha256.Sum256([]byte(o.label+" "+strings.Join(at.path, "."))))
	}
}

// layout numbers an object's type, as it would be written with layouts in place of tokens and no descriptions.
func (o *owner) layout(object *shape.Shape, use direction) int {
	key := objectUse{use: use}
	if len(object.Members) > 0 {
		key.first = object.Members[0]
	}
	if layout, known := o.layoutOf[key]; known {
		return layout
	}
	bare := o.objectType(object, site{use: use, bare: true}, func(inner *shape.Shape, at site) string {
		ref := strconv.Itoa(o.layout(inner, use))
		if at.named {
			ref += at.name
		}
		return ref
	})
	text := string(rawJSON(bare))
	layout, known := o.layouts[text]
	if !known {
		layout = len(o.layouts)
		o.layouts[text] = layout
	}
	o.layoutOf[key] = layout
	return layout
}

// objectType describes a nested type. Node.js alone can require one set of members in inputs and another in outputs.
// For the other languages, as in published SDKs, a resource's types follow its inputs and a data source's its outputs.
func (o *owner) objectType(object *shape.Shape, at site, refer referrer) pschema.ObjectTypeSpec {
	members := visible(object)
	spec := o.object(members, at, at.use, refer)
	inputs, outputs := required(members, input), required(members, output)
	switch {
	case o.hasState:
		spec.Required = inputs
	case at.use == output:
		inputs = nil
	case o.isDataSource:
		spec.Required = outputs
	}
	differing := map[string][]string{}
	for key, names := range map[string][]string{"requiredInputs": inputs, "requiredOutputs": outputs} {
		if !slices.Equal(names, spec.Required) {
			differing[key] = append([]string{}, names...)
		}
	}
	if len(differing) > 0 {
		spec.Language = map[string]pschema.RawMessage{"nodejs": rawJSON(differing)}
	}
	return spec
}

// finish writes the queued types, and those that they queue in turn.
func (o *owner) finish() error {
	for i := 0; i < len(o.queue); i++ {
		next := o.queue[i]
		o.spec.Types[next.token] = pschema.ComplexTypeSpec{ObjectTypeSpec: o.objectType(next.object, next.at, o.declare)}
	}
	return joinFaults(o.faults)
}

// rawJSON encodes plain data, which cannot fail.
func rawJSON(value any) pschema.RawMessage {
	data, _ := json.Marshal(value)
	return data
}
