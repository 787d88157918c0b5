package marshal

import (
	"fmt"
	"unicode/utf8"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
)

// Unwrap returns the value inside any secret or resolved output, and whether it was secret.
func Unwrap(v resource.PropertyValue) (plain resource.PropertyValue, secret bool) {
	for {
		switch wrapper := v.V.(type) {
		case *resource.Secret:
			v, secret = wrapper.Element, true
		case resource.Output:
			if secret = secret || wrapper.Secret; !wrapper.Known {
				return Unknown(), secret
			}
			v = wrapper.Element
		default:
			return v, secret
		}
	}
}

// Bare is Unwrap for a caller that does not care whether the value was secret.
func Bare(v resource.PropertyValue) resource.PropertyValue {
	v, _ = Unwrap(v)
	return v
}

// Array returns the elements of a possibly secret array, and none for any other value.
func Array(v resource.PropertyValue) []resource.PropertyValue {
	elems, _ := Bare(v).V.([]resource.PropertyValue)
	return elems
}

// Object returns the properties of a possibly secret object, and none for any other value.
func Object(v resource.PropertyValue) resource.PropertyMap {
	properties, _ := Bare(v).V.(resource.PropertyMap)
	return properties
}

// Plain returns a copy of a value with no secret marks.
func Plain(v resource.PropertyValue) resource.PropertyValue { return Rewrite(Bare(v), Plain) }

// PlainMap is Plain for a map of properties.
func PlainMap(properties resource.PropertyMap) resource.PropertyMap {
	return Plain(resource.NewProperty(properties)).ObjectValue()
}

// Rewrite returns a copy of an array or object with a function applied to each child. Other values are unchanged.
func Rewrite(v resource.PropertyValue, rewrite func(resource.PropertyValue) resource.PropertyValue) resource.PropertyValue {
	switch children := v.V.(type) {
	case []resource.PropertyValue:
		rewritten := make([]resource.PropertyValue, len(children))
		for i, child := range children {
			rewritten[i] = rewrite(child)
		}
		return resource.NewProperty(rewritten)
	case resource.PropertyMap:
		rewritten := make(resource.PropertyMap, len(children))
		for key, child := range children {
			rewritten[key] = rewrite(child)
		}
		return resource.NewProperty(rewritten)
	}
	return v
}

// Secret marks a value, once.
func Secret(v resource.PropertyValue) resource.PropertyValue {
	if v.IsSecret() {
		return v
	}
	return resource.MakeSecret(v)
}

// Unknown returns Pulumi's unknown value.
func Unknown() resource.PropertyValue { return resource.MakeComputed(resource.NewProperty("")) }

// ValidText replaces each byte that is not UTF-8, which neither the wire nor JSON can carry, as Terraform does in
// its state.
func ValidText(text string) string {
	if utf8.ValidString(text) {
		return text
	}
	return string([]rune(text))
}

func describe(v resource.PropertyValue) string {
	switch {
	case v.IsBool():
		return "a boolean"
	case v.IsNumber():
		return "a number"
	case v.IsString():
		return "a string"
	case v.IsArray():
		return "an array"
	case v.IsObject():
		return "an object"
	case v.IsAsset():
		return "an asset"
	case v.IsArchive():
		return "an archive"
	}
	return fmt.Sprintf("a value of type %s", v.TypeString())
}

// Child returns a new path one step longer.
func Child[Step string | int](path resource.PropertyPath, step Step) resource.PropertyPath {
	return append(path[:len(path):len(path)], step)
}
