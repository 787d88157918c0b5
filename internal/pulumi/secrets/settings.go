package secrets

import (
	"slices"
	"strconv"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"

	"github.com/trestle-iac/trestle/internal/pulumi/marshal"
	"github.com/trestle-iac/trestle/internal/shape"
)

// Settings holds the texts of a provider's configuration. A nil one has none. It is safe for concurrent use.
type Settings struct {
	secret []string
	plain  textSet
	// long finds the secret texts that can be recognised inside others.
	long *Texts
	// bySchema holds the same texts, with only those secret that the schema makes so.
	bySchema *Settings
}

// NewSettings reads a provider's configuration.
func NewSettings(root *shape.Shape, config resource.PropertyMap) *Settings {
	read := func(v resource.PropertyValue) *Settings {
		// A small number, such as a count of retries, would be found in every resource by chance.
		secret := slices.DeleteFunc(secretTexts(root, v), func(text string) bool {
			_, err := strconv.Atoi(text)
			return err == nil && len(text) < shortestWord
		})
		return &Settings{secret: secret, plain: plainTexts(root, v)}
	}
	s := read(resource.NewProperty(config))
	s.bySchema = read(marshal.Plain(resource.NewProperty(config)))
	s.long = &Texts{plain: s.plain, secrets: slices.DeleteFunc(s.secretTexts(), func(text string) bool { return len(text) < shortestPart })}
	return s
}

// secretTexts returns a copy of the secret texts.
func (s *Settings) secretTexts() []string {
	if s == nil {
		return nil
	}
	return slices.Clone(s.secret)
}

// isExposedIn reports whether an output holds the text of a secret setting in clear.
func (s *Settings) isExposedIn(field *shape.Shape, output resource.PropertyValue) (exposed bool) {
	if s == nil || len(s.secret) == 0 {
		return false
	}
	walkLeaves(field, output, false, func(l leaf, secret bool) {
		exposed = exposed || !secret && s.long.isCopiedIn(l)
	})
	return exposed
}
