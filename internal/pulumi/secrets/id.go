package secrets

import (
	"slices"
	"strings"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"

	"github.com/trestle-iac/trestle/internal/pulumi/marshal"
	"github.com/trestle-iac/trestle/internal/shape"
)

// IDIsSensitive reports whether an ID is made from a field that the schema marks sensitive, beyond chance. The field
// may be an input, an output or a setting. Pulumi's own marks play no part, so making a value secret never changes
// the ID that other resources get.
func IDIsSensitive(root *shape.Shape, id string, outputs resource.PropertyMap, from Sources) bool {
	bySchema := Sources{}
	if from.Settings != nil {
		bySchema.Settings = from.Settings.bySchema
	}
	sensitive := slices.Concat(bySchema.Settings.secretTexts(), sensitiveTexts(root, from.Inputs), sensitiveTexts(root, outputs))
	// A word such as "postgres" may be in an ID by chance, unless it is the whole ID.
	sensitive = slices.DeleteFunc(sensitive, func(text string) bool {
		text = strings.TrimSpace(text)
		return !isBeyondChance(text) && (text != id || len(text) < shortestPart)
	})
	if len(sensitive) == 0 {
		return false
	}
	bySchema.Inputs = marshal.PlainMap(from.Inputs)
	return (&Texts{secrets: sensitive, plain: bySchema.plainTexts(root)}).Reveals(id)
}

// ShownByID lists the properties that the user has made secret, and whose values an ID shows.
func ShownByID(root *shape.Shape, id string, outputs resource.PropertyMap, from Sources) (names []resource.PropertyKey) {
	if !from.Inputs.ContainsSecrets() {
		return nil
	}
	plain := from.plainTexts(root)
	for _, member := range root.Members {
		input, output := from.Inputs[member.Name], outputs[member.Name]
		// A secret output with no secret input is a copy of another property, unless it is a number between bounds.
		if member.Secret || !input.ContainsSecrets() && !marshal.Bare(output).IsNumber() {
			continue
		}
		texts := &Texts{secrets: append(secretTexts(member, input), secretTexts(member, output)...), plain: plain}
		if texts.Reveals(id) {
			names = append(names, member.Name)
		}
	}
	return names
}
