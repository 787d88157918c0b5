package refcheck

import (
	"errors"
	"fmt"
)

// maxDepth is how many levels below the root a reference may be.
const maxDepth = 256

// role is what a value means in a schema. Only values with a role are read, so a "$ref" in a default value or in a
// language block, or a property of that name, is no reference.
type role uint8

const (
	ignored role = iota
	schemaRole
	configRole
	typesRole
	resourcesRole
	functionsRole
	resourceRole
	functionRole
	objectRole
	propertiesRole
	typeRole
	// resultRole is a function's outputs, which are an object or a type.
	resultRole
	discriminatorRole
	mappingRole
	// unionRole is the only list. The roles before it are maps, and those after it are scalars.
	unionRole
	nameRole
	versionRole
	refRole
	mappedRole
)

// namedChildren gives the roles of the keys of an object, and allChildren those of a collection's elements.
var (
	namedChildren = map[role]map[string]role{
		schemaRole: {
			"name": nameRole, "version": versionRole, "config": configRole, "provider": resourceRole,
			typesSection: typesRole, resourcesSection: resourcesRole, "functions": functionsRole,
		},
		configRole: {"variables": propertiesRole},
		resourceRole: {
			"properties": propertiesRole, "inputProperties": propertiesRole, "stateInputs": objectRole, "listInputs": objectRole,
		},
		functionRole: {"inputs": objectRole, "outputs": resultRole},
		objectRole:   {"properties": propertiesRole},
		typeRole: {
			"$ref": refRole, "items": typeRole, "additionalProperties": typeRole, "oneOf": unionRole, "discriminator": discriminatorRole,
		},
		discriminatorRole: {"mapping": mappingRole},
	}
	allChildren = map[role]role{
		typesRole: objectRole, resourcesRole: resourceRole, functionsRole: functionRole,
		propertiesRole: typeRole, unionRole: typeRole, mappingRole: mappedRole,
	}
)

func (r role) child(key string) role {
	if r == resultRole {
		return max(objectRole.child(key), typeRole.child(key))
	}
	return max(allChildren[r], namedChildren[r][key])
}

// form is the outermost shape of a JSON or YAML value.
type form uint8

const (
	nullForm form = iota
	scalarForm
	listForm
	mapForm
)

// position is a value's place in a schema.
type position struct {
	role  role
	path  *path
	depth int
}

// site is a reference in a file.
type site struct {
	path *path
	ref  string
	// offset is where the value starts in the text.
	offset int
}

// document is what a parser has found in a schema file.
type document struct {
	index *index
	sites []site
	// recognised says that the root has a key that schemas have.
	recognised bool
}

// enter moves from a collection to one of its elements.
func (d *document) enter(parent position, key string) position {
	child := position{role: parent.role.child(key), depth: parent.depth + 1}
	if child.role == ignored {
		return child
	}
	d.recognised = true
	child.path = parent.path.to(key)
	if parent.role == typesRole || parent.role == resourcesRole {
		d.index.define(target{parent.path.key, key})
	}
	return child
}

// admit checks that a value has the form of its role, so that no reference goes unseen.
func (at position) admit(found form) error {
	expected, noun := mapForm, "a map"
	switch {
	case at.role == unionRole:
		expected, noun = listForm, "a list"
	case at.role > unionRole:
		expected, noun = scalarForm, "a string"
	}
	switch {
	case at.depth > maxDepth:
		return fmt.Errorf("the schema is nested deeper than the limit of %d levels", maxDepth)
	case found == expected || found == nullForm:
		return nil
	case at.path == nil:
		return errNoSchema
	}
	return fmt.Errorf("%s must be %s", printable(at.path.String()), noun)
}

var errNoSchema = errors.New("this is no Pulumi schema: expected a map with a name, types, resources or functions")

// scalar takes note of a scalar's text, which is empty for a null.
func (d *document) scalar(at position, text string, offset int) {
	switch {
	case at.role == nameRole:
		d.index.name = text
	case at.role == versionRole:
		d.index.version = text
	case at.role == refRole || (at.role == mappedRole && isMappedRef(text)):
		d.sites = append(d.sites, site{at.path, text, offset})
	}
}
