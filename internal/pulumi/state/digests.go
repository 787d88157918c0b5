package state

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
)

// digests holds a digest of each "replace" node together with the output that was stored for it. Such a node ignores
// its output, so only this tells that the output has been edited.
type digests map[string]bool

func parseDigests(text string) digests {
	parsed := digests{}
	for digest := range strings.FieldsSeq(text) {
		parsed[digest] = true
	}
	return parsed
}

func (d digests) String() string { return strings.Join(slices.Sorted(maps.Keys(d)), " ") }

// add notes a pair. A null that stands for null is the commonest by far, and needs no digest.
func (d *digests) add(output, raw resource.PropertyValue) {
	if output.IsNull() && raw.IsNull() {
		return
	}
	if *d == nil {
		*d = digests{}
	}
	(*d)[digestOfPair(output, raw)] = true
}

func (d digests) has(output, raw resource.PropertyValue) bool {
	return output.IsNull() && raw.IsNull() || d[digestOfPair(output, raw)]
}

func digestOfPair(output, raw resource.PropertyValue) string {
	text, _ := json.Marshal(jsonArray{literal(output), literal(raw)}) // a literal is always JSON
	return digestOf(text)
}

func digestOf(text []byte) string {
	sum := sha256.Sum256(text)
	return hex.EncodeToString(sum[:8])
}
