package secrets

import (
	"strconv"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"

	"github.com/trestle-iac/trestle/internal/pulumi/marshal"
	"github.com/trestle-iac/trestle/internal/shape"
)

// leaf is a smallest piece of a value that can be secret: a scalar, an asset, or a key of a map.
type leaf struct {
	text string
	// unsearchable says that the text cannot tell a copy from chance, as that of a bool cannot.
	unsearchable bool
}

// leafOf returns the leaf that a value is, if it is one.
func leafOf(v resource.PropertyValue) (leaf, bool) {
	switch given := v.V.(type) {
	case string:
		return leaf{text: given}, true
	case float64:
		return leaf{text: strconv.FormatFloat(given, 'f', -1, 64)}, true
	case bool:
		return leaf{text: strconv.FormatBool(given), unsearchable: true}, true
	case *resource.Asset:
		if given.Text != "" {
			return leaf{text: given.Text}, true
		}
		return leaf{text: given.Hash, unsearchable: true}, true
	case *resource.Archive:
		return leaf{text: given.Hash, unsearchable: true}, true
	}
	return leaf{}, false
}

// walkLeaves calls visit with each leaf of a value, and says whether a mark or the schema makes it secret.
func walkLeaves(s *shape.Shape, v resource.PropertyValue, insideSecret bool, visit func(l leaf, secret bool)) {
	v, marked := marshal.Unwrap(v)
	secret := insideSecret || marked || s.Secret
	if l, isLeaf := leafOf(v); isLeaf && !marshal.IsFlattened(s, v) {
		visit(l, secret)
		return
	}
	if marshal.HasFreeKeys(s) {
		for key := range marshal.Object(v) {
			visit(leaf{text: string(key)}, secret)
		}
	}
	for part, child := range marshal.Parts(s, v) {
		walkLeaves(part, child, secret, visit)
	}
}

// markLeaves marks each plain leaf that isSecret picks. A key cannot be marked, so its whole map is.
func markLeaves(s *shape.Shape, v resource.PropertyValue, isSecret func(leaf) bool) resource.PropertyValue {
	if l, isLeaf := leafOf(v); isLeaf && isSecret(l) {
		return marshal.Secret(v)
	}
	if marshal.HasFreeKeys(s) && v.IsObject() {
		for key := range v.ObjectValue() {
			if isSecret(leaf{text: string(key)}) {
				return marshal.Secret(v)
			}
		}
	}
	return marshal.RewriteParts(s, v, func(part *shape.Shape, child resource.PropertyValue) resource.PropertyValue {
		return markLeaves(part, child, isSecret)
	})
}

// secretTexts lists the secrets of a value whose copies can be searched for. It passes quickly over parts with none.
func secretTexts(s *shape.Shape, v resource.PropertyValue) (texts []string) {
	if !s.Has(shape.Secrets) && !v.ContainsSecrets() {
		return nil
	}
	if s.Members != nil && !s.Secret && v.IsObject() {
		for member, child := range marshal.Parts(s, v) {
			texts = append(texts, secretTexts(member, child)...)
		}
		return texts
	}
	walkLeaves(s, v, false, func(l leaf, secret bool) {
		if secret && !l.unsearchable {
			texts = append(texts, l.text)
		}
	})
	return texts
}

// sensitiveTexts is secretTexts for only what the schema makes secret.
func sensitiveTexts(root *shape.Shape, properties resource.PropertyMap) []string {
	if !root.Has(shape.Secrets) {
		return nil
	}
	return secretTexts(root, marshal.Plain(resource.NewProperty(properties)))
}

type textSet = map[string]bool

// plainTexts returns the texts of a value's leaves that are not secret.
func plainTexts(s *shape.Shape, v resource.PropertyValue) textSet {
	texts := textSet{}
	walkLeaves(s, v, false, func(l leaf, secret bool) {
		if !secret {
			texts[l.text] = true
		}
	})
	return texts
}
