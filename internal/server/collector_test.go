package server

import (
	"runtime/debug"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestOnlyASmallPluginCollectsLessOften(t *testing.T) {
	defer debug.SetGCPercent(debug.SetGCPercent(100))
	for name, c := range map[string]struct {
		heap    uint64
		setting string
		want    int
	}{
		"small":             {heap: 4 << 20, want: 400},
		"large":             {heap: 200 << 20, want: 100},
		"the user's choice": {heap: 4 << 20, setting: "100", want: 100},
	} {
		t.Setenv("GOGC", c.setting)
		tuneCollector(c.heap)
		require.Equal(t, c.want, debug.SetGCPercent(100), name)
	}
}
