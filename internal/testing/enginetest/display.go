package enginetest

import (
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"
	"github.com/stretchr/testify/require"
)

// Changes is a detailed diff with its values looked up as the CLI does, sorted by path. It is nil for no change.
// A line is "+ PATH: NEW", "- PATH: OLD" or "~ PATH: OLD => NEW", with " (replace)" if it forces a replacement.
// A path that does not resolve shows "<absent>".
type Changes []string

// NothingDrawn is the one line of a change whose detailed diff is empty.
const NothingDrawn = "nothing is drawn"

// sides are the properties in which a path is looked up.
type sides struct{ before, after resource.PropertyMap }

func display(t testing.TB, response *pulumirpc.DiffResponse, usual, ofInputs sides, inverted bool) (lines Changes) {
	t.Helper()
	detailed := response.GetDetailedDiff()
	require.True(t, response.GetHasDetailedDiff())
	require.NotEqual(t, pulumirpc.DiffResponse_DIFF_UNKNOWN, response.GetChanges())
	if response.GetChanges() == pulumirpc.DiffResponse_DIFF_NONE {
		require.Empty(t, detailed)
	} else if len(detailed) == 0 {
		if len(response.GetReplaces()) > 0 {
			return Changes{NothingDrawn + " (replace)"}
		}
		return Changes{NothingDrawn}
	}
	var changed, replacing []string
	for _, text := range slices.Sorted(maps.Keys(detailed)) {
		path, err := resource.ParsePropertyPath(text)
		require.NoError(t, err, text)
		in := usual
		if detailed[text].GetInputDiff() {
			in = ofInputs
		}
		line := "~ " + text + ": " + lookUp(in.before, path) + " => " + lookUp(in.after, path)
		kind, replaces := strings.CutSuffix(detailed[text].GetKind().String(), "_REPLACE")
		switch {
		case kind == "UPDATE":
		case (kind == "ADD") != inverted:
			line = "+ " + text + ": " + lookUp(in.after, path)
		default:
			line = "- " + text + ": " + lookUp(in.before, path)
		}
		changed = append(changed, path[0].(string))
		if replaces {
			replacing, line = append(replacing, path[0].(string)), line+" (replace)"
		}
		lines = append(lines, line)
	}
	require.Subset(t, response.GetDiffs(), changed)
	require.Subset(t, response.GetReplaces(), replacing)
	return lines
}

func lookUp(properties resource.PropertyMap, path resource.PropertyPath) string {
	if v, found := path.Get(resource.NewProperty(properties)); found {
		return Text(v)
	}
	return "<absent>"
}
