package references

import (
	"regexp"
	"strings"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
)

// hexRun matches the random part of most IDs: of an AWS ID, a UUID or a digest.
var hexRun = regexp.MustCompile(`[0-9a-fA-F]{8}`)

// AddUnseen notes a parent that is replaced by `up --replace` or for a taint. The engine makes no Diff for it, so all
// that is known of it are the inputs of its successor.
func (p *Parents) AddUnseen(successorInputs resource.PropertyMap) {
	if p.unseen == nil {
		p.unseen = Texts{}
	}
	p.unseen.Add(successorInputs)
}

// mayComeFromUnseen reports whether a text looks like an output of such a parent: it has a random part, or a name that
// the parent was given, and no surviving resource has it.
func (p *Parents) mayComeFromUnseen(text string) bool {
	if p.unseen == nil || p.Common[text] {
		return false
	}
	for given := range p.unseen {
		if isDistinctive(given) && !p.Common[given] && strings.Contains(text, given) {
			return true
		}
	}
	return hexRun.MatchString(text)
}
