// Package providerlog reads a provider's log, whether the provider is linked or a process of its own. The
// server masks its lines and shows them.
package providerlog

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/hashicorp/go-hclog"
)

// Asked returns the level that TF_LOG_PROVIDER or TF_LOG asks for, or NoLevel if neither is set.
// As in Terraform, a value that is no level means TRACE.
func Asked() hclog.Level {
	asked := cmp.Or(os.Getenv("TF_LOG_PROVIDER"), os.Getenv("TF_LOG"))
	if asked == "" {
		return hclog.NoLevel
	}
	return cmp.Or(hclog.LevelFromString(asked), hclog.Trace)
}

// Format turns a line of tflog's JSON into text such as "[WARN] gone id=7". It reports false for any other line.
func Format(line []byte) (text string, level hclog.Level, ok bool) {
	decoder := json.NewDecoder(bytes.NewReader(line))
	decoder.UseNumber()
	var entry map[string]any
	if decoder.Decode(&entry) != nil || decoder.More() || entry["@message"] == nil {
		return "", hclog.NoLevel, false
	}
	name := fmt.Sprint(entry["@level"])
	written := fmt.Appendf(nil, "[%s] %v", strings.ToUpper(name), entry["@message"])
	for _, key := range slices.Sorted(maps.Keys(entry)) {
		if !strings.HasPrefix(key, "@") {
			written = fmt.Appendf(written, " %s=%v", key, entry[key])
		}
	}
	return string(written), hclog.LevelFromString(name), true
}
