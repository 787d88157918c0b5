package tfgen

import "github.com/trestle-iac/trestle/pkg/tfbridge/docedit"

// SkipSectionByHeaderContent is docedit.SkipSectionByHeaderContent. Prefer that one in code that the provider's own
// binary links, since this package brings Pulumi's language generators with it.
func SkipSectionByHeaderContent(content []byte, skip func(headerText string) bool) ([]byte, error) {
	return docedit.SkipSectionByHeaderContent(content, skip)
}
