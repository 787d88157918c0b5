package secrets

import (
	"slices"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"

	"github.com/trestle-iac/trestle/internal/pulumi/marshal"
	"github.com/trestle-iac/trestle/internal/shape"
)

// hiddenRawTexts lists the texts that stored state holds only as raw state in its delta, such as the further elements
// of a flattened list. Raw state is secret as a whole, so any of it that no plain output shows may be a secret.
// It also holds the names of types, so only texts that are beyond chance count.
func hiddenRawTexts(root *shape.Shape, outputs resource.PropertyMap) []string {
	texts := appendRawTexts(nil, outputs[marshal.DeltaKey], false)
	if len(texts) == 0 {
		return nil
	}
	plain := plainTexts(root, resource.NewProperty(outputs))
	return slices.DeleteFunc(texts, func(text string) bool { return plain[text] })
}

func appendRawTexts(texts []string, node resource.PropertyValue, isRaw bool) []string {
	switch node := marshal.Bare(node).V.(type) {
	case string:
		if isRaw && isBeyondChance(node) {
			texts = append(texts, node)
		}
	case []resource.PropertyValue:
		for _, elem := range node {
			texts = appendRawTexts(texts, elem, isRaw)
		}
	case resource.PropertyMap:
		for key, member := range node {
			texts = appendRawTexts(texts, member, isRaw || key == "replace" && marshal.Object(member).HasValue("raw"))
		}
	}
	return texts
}
