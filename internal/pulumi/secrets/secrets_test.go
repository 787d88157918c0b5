package secrets_test

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"github.com/stretchr/testify/require"

	"github.com/trestle-iac/trestle/internal/pulumi/marshal"
	"github.com/trestle-iac/trestle/internal/pulumi/secrets"
)

// parse reads JSON in which {"$": x} is a secret x.
func parse(t *testing.T, text string) resource.PropertyMap {
	var parsed map[string]any
	require.NoError(t, json.Unmarshal([]byte(text), &parsed))
	var mark func(resource.PropertyValue) resource.PropertyValue
	mark = func(v resource.PropertyValue) resource.PropertyValue {
		if inner, secret := marshal.Object(v)["$"]; secret {
			return resource.MakeSecret(mark(inner))
		}
		return marshal.Rewrite(v, mark)
	}
	return mark(resource.NewPropertyValue(parsed)).ObjectValue()
}

func TestCarry(t *testing.T) {
	for name, test := range map[string]struct{ from, to, want string }{
		"a number":               {`{"n":{"$":1}}`, `{"n":1,"m":1}`, `{"n":{"$":1},"m":1}`},
		"an altered value":       {`{"s":{"$":"A"}}`, `{"s":"a"}`, `{"s":{"$":"a"}}`},
		"a null stays null":      {`{"s":{"$":"A"}}`, `{"s":null}`, `{"s":null}`},
		"a map entry":            {`{"m":{"k":{"$":"x"},"l":"y"}}`, `{"m":{"k":"x","l":"y"}}`, `{"m":{"k":{"$":"x"},"l":"y"}}`},
		"a reordered set":        {`{"a":[{"v":{"$":"z"}},{"v":"b"}]}`, `{"a":[{"v":"b"},{"v":"z"}]}`, `{"a":[{"v":"b"},{"v":{"$":"z"}}]}`},
		"an altered set element": {`{"a":[{"$":"Z"},"b"]}`, `{"a":["b","z"]}`, `{"a":[{"$":"b"},{"$":"z"}]}`},
		"a changed shape":        {`{"c":{"k":{"$":"x"}}}`, `{"c":[{"k":"x"}]}`, `{"c":{"$":[{"k":"x"}]}}`},
	} {
		to := parse(t, test.to)
		require.Equal(t, parse(t, test.want), secrets.Carry(parse(t, test.from), to), name)
		require.Equal(t, parse(t, test.to), to, "%s: the argument was changed", name)
	}
}

func TestMarkCopies(t *testing.T) {
	inputs := parse(t, `{"password":{"$":"hunter2"},"pin":{"$":"42"},"same":{"$":"postgres"},"role":"postgres-admin"}`)
	outputs := parse(t, `{"url":"db://u:hunter2@h","all":{"k":"42"},"port":"4242","id":"postgres-admin"}`)
	want := parse(t, `{"url":{"$":"db://u:hunter2@h"},"all":{"k":{"$":"42"}},"port":"4242","id":"postgres-admin"}`)
	require.Equal(t, want, secrets.Collect(inputs).Except(inputs).MarkCopies(outputs))
}

func TestRedact(t *testing.T) {
	var redactor secrets.Redactor
	redactor.Learn(parse(t, `{"a":{"$":["hunter2","hunter22","pin","line\n\"two\"",8675309]},"b":"public"}`))
	for message, want := range map[string]string{
		"bad xhunter2x and hunter22": "bad x#x and #",
		`pin, "pin", but not spin`:   `#, "#", but not spin`,
		`got "line\n\"two\""`:        `got "#"`,
		"8675309 is public":          "# is public",
	} {
		require.Equal(t, strings.ReplaceAll(want, "#", secrets.Mask), redactor.Redact(message))
	}
}
