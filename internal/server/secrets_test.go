package server_test

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"

	fwschema "github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-log/tflog"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/validation"
	"github.com/pulumi/pulumi/sdk/v3/go/common/diag"
	"github.com/stretchr/testify/require"

	"github.com/trestle-iac/trestle/internal/testing/enginetest"
	"github.com/trestle-iac/trestle/pkg/tfbridge/info"
)

func TestSecretsStaySecretThroughEveryOperation(t *testing.T) {
	type secret struct{ inputs, assigned, path, want string }
	eachForBoth(t, map[string]secret{
		"a string":               {"note: !secret hunter2", "{}", "note", "!secret hunter2"},
		"a sensitive field":      {"password: hunter2", "{}", "password", "!secret hunter2"},
		"sensitive in a block":   {"login: {token: hunter2}", "{}", "login.token", "!secret hunter2"},
		"a map entry":            {"tags: {a: !secret hunter2, b: x}", "{}", "tags", "{a: !secret hunter2, b: x}"},
		"a map's keys":           {"tags: !secret {hunter2: x}", "{}", "tags", "!secret {hunter2: x}"},
		"a list element":         {"steps: [a, !secret hunter2]", "{}", "steps", "[a, !secret hunter2]"},
		"a member of a set":      {"members: [z, !secret hunter2, a]", "{}", "members", "[a, !secret hunter2, z]"},
		"a number in a set":      {"rules: [{name: z, port: !secret 73519}, {name: a, port: 1}]", "{}", "rules", "[{name: a, port: 1}, {name: z, port: !secret 73519}]"},
		"a whole set":            {"rules: !secret [{name: hunter2, port: 73519}]", "{}", "rules", "!secret [{name: hunter2, port: 73519}]"},
		"a copy":                 {"note: !secret hunter2", "{arn: thing/hunter2/x}", "arn", "!secret thing/hunter2/x"},
		"a copy of a write-only": {"keyWo: hunter2", "{arn: hunter2}", "arn", "!secret hunter2"},
	}, func(t *testing.T, c *cloud, p *info.Provider, tc secret) {
		c.assigned = tc.assigned
		r := declare(t, p)
		for _, step := range []func(){
			func() { r.Up("{size: 1, " + tc.inputs + "}") },
			func() { require.Empty(t, r.Diff("{size: 1, "+tc.inputs+"}")) },
			func() { r.Up("{size: 2, " + tc.inputs + "}") },
			func() { require.Empty(t, r.Refresh()) },
			func() {
				c.fail("update", errors.New("no"))
				require.Error(t, r.TryUp("{size: 3, "+tc.inputs+"}"))
			},
		} {
			step()
			require.Equal(t, tc.want, r.Output(tc.path))
			r.RequireHidden("hunter2")
			r.RequireHidden("73519")
		}
	})
}

func TestASecretOfTheProviderIsFollowedIntoOutputs(t *testing.T) {
	forBoth(t, func(t *testing.T, c *cloud, p *info.Provider) {
		c.assigned = "{arn: s3cr3t}"
		r := enginetest.Start(t, p, "{defaultTags: {k: !secret s3cr3t, env: production}}").Declare(thingToken, "web").Up("{}")
		require.Equal(t, "!secret s3cr3t", r.Output("arn"))
		r.RequireHidden("s3cr3t")
	})
}

func TestSecretsInsideValuesWithoutASchema(t *testing.T) {
	c := newCloud(t)
	r := declare(t, c.framework(withID(attributes{"body": fwschema.DynamicAttribute{Optional: true}, "big": fwschema.Int64Attribute{Optional: true}})))
	const program = `{body: {a: [1, !secret hunter2], b: !secret 73519}, big: !secret "9007199254740993"}`
	require.Empty(t, r.Up(program).Diff(program))
	require.Equal(t, "{a: [1, !secret hunter2], b: !secret 73519}", r.Output("body"))
	for _, text := range []string{"hunter2", "73519", "900719925474099"} {
		r.RequireHidden(text)
	}
}

func TestStateFollowsSecretMarksWithoutACloudCall(t *testing.T) {
	type secrecy struct{ plain, secret, path string }
	eachForBoth(t, map[string]secrecy{
		"a string that replaces": {"{name: hunter2}", "{name: !secret hunter2}", "name"},
		"a number":               {"{size: 7}", "{size: !secret 7}", "size"},
		"a map entry":            {"{tags: {a: hunter2, b: x}}", "{tags: {a: !secret hunter2, b: x}}", "tags"},
		"beside another secret":  {"{tags: {a: hunter2, b: !secret x}}", "{tags: {a: !secret hunter2, b: !secret x}}", "tags"},
	}, func(t *testing.T, c *cloud, p *info.Provider, tc secrecy) {
		r := declare(t, p)
		for _, program := range []string{tc.plain, tc.secret, tc.plain} {
			want := &enginetest.Resource{Engine: r.Engine, Outputs: enginetest.Properties(t, program)}
			require.Equal(t, want.Output(tc.path), r.Up(program).Output(tc.path))
			require.Empty(t, r.Diff(program))
		}
		require.Equal(t, []string{"create"}, c.calls)
	})
}

func TestAnIDDoesNotGiveASensitiveFieldAway(t *testing.T) {
	type source struct{ config, program string }
	eachForBoth(t, map[string]source{
		"a sensitive input":      {"{}", "{password: hunter2}"},
		"a secret of the config": {"{apiKey: hunter2}", "{}"},
	}, func(t *testing.T, c *cloud, p *info.Provider, tc source) {
		c.assigned = "{id: things/hunter2}"
		r := enginetest.Start(t, p, tc.config).Declare(thingToken, "web").Up(tc.program)
		r.RequireHidden("hunter2")
		requireWarning(t, r.Engine, "ID holds a secret")
		require.Empty(t, r.Refresh())
		r.RequireHidden("hunter2")
		require.NoError(t, r.Destroy())
		require.Equal(t, `"things/hunter2"`, c.member(c.prior, "id"))
	})
}

func TestAnyOtherIDIsReal(t *testing.T) {
	type source struct{ config, program, id, warnedOf string }
	eachForBoth(t, map[string]source{
		"a password that is a word": {"{}", "{password: postgres}", "postgres-db-17", ""},
		"a secret setting":          {"{defaultTags: !secret {region: eu-west-1}}", "{}", "arn/eu-west-1/x", ""},
		"a secret map":              {"{}", "{tags: !secret {env: production}}", "app-production", `"tags"`},
		"a secret ARN":              {"{}", "{note: !secret arn/eu-west-1/x}", "arn/eu-west-1/x", `"note"`},
		"a secret number":           {"{}", "{size: !secret 73519}", "73519", `"size"`},
	}, func(t *testing.T, c *cloud, p *info.Provider, tc source) {
		c.assigned = fmt.Sprintf("{id: %q}", tc.id)
		r := enginetest.Start(t, p, tc.config).Declare(thingToken, "web").Up(tc.program)
		if tc.warnedOf != "" {
			requireWarning(t, r.Engine, "ID holds a secret, from "+tc.warnedOf)
		}
		require.Empty(t, r.Refresh())
		require.Equal(t, tc.id, r.ID)
	})
}

func TestAPlaceholderIDReachesNoProvider(t *testing.T) {
	forBoth(t, func(t *testing.T, c *cloud, p *info.Provider) {
		dependent := declare(t, p)
		for program, refused := range map[string]bool{
			"{note: secret ID}": true, "{tags: {parent: !secret things/secret ID/x}}": true, "{steps: [missing ID]}": true,
			"{note: the secret ID of a role}": false, `{note: 'throw "missing ID"'}`: false,
		} {
			_, err := dependent.Check(program)
			require.Equal(t, refused, err != nil, "%s: %v", program, err)
		}
		require.ErrorContains(t, enginetest.New(t, p).Configure("{defaultTags: {parent: secret ID}}"), `[defaultTags] holds "secret ID"`)

		c.assigned = "{id: db/hunter2, arn: db/hunter2}"
		parent := dependent.Declare(thingToken, "parent").Up("{password: hunter2}")
		requireWarning(t, parent.Engine, `give them the output "arn"`)
		// In a later run, the parent is only diffed.
		later := under(t, parent, p)
		require.Empty(t, later.Diff("{password: hunter2}"))
		for _, e := range []*enginetest.Engine{parent.Engine, later.Engine} {
			err := e.Declare(thingToken, "child").TryUp("{note: child of " + parent.ID + "}")
			require.ErrorContains(t, err, `[note] holds "secret ID"`)
			require.ErrorContains(t, err, "for a "+thingToken+`, use the output "arn"`)
		}
		require.Equal(t, []string{"create"}, c.calls)
	})
}

func TestAStackThatStoresAPlaceholderKeepsWorking(t *testing.T) {
	forBoth(t, func(t *testing.T, c *cloud, p *info.Provider) {
		c.assigned = "{id: postgres-db-17}"
		parent := declare(t, p).Up("{password: postgres}")
		parent.ID = "secret ID"
		delete(parent.Outputs, "__trestle") // the release that stored it bound no ID to the outputs
		require.Empty(t, parent.Diff("{password: postgres}"))
		require.Empty(t, parent.Up("{password: postgres, size: 1}").Refresh())
		require.Equal(t, "secret ID", parent.ID)

		child := parent.Declare(thingToken, "child").Up("{name: x}")
		child.Inputs["name"], child.Outputs["name"] = enginetest.Value(t, "secret ID"), enginetest.Value(t, "secret ID")
		require.Empty(t, child.Diff("{name: secret ID}"))
		requireWarning(t, child.Engine, `name: holds "secret ID"`)
	})
}

func TestAnInputThatIsLeftOutStaysSecret(t *testing.T) {
	c := newCloud(t)
	r := declare(t, c.sdk(fields{"size": optional(schema.TypeInt), "zone": with(text(), func(s *schema.Schema) { s.Computed = true })}))
	r.Up("{zone: !secret z}").Up("{}").Up("{size: 1}").Up("{size: 2}")
	require.Empty(t, r.Refresh())
	require.Equal(t, "!secret z", r.Output("zone"))
	require.Equal(t, "z", r.Up("{size: 3, zone: z}").Output("zone"))
}

func TestASettingThatBecomesSecretHidesItsCopies(t *testing.T) {
	forBoth(t, func(t *testing.T, c *cloud, p *info.Provider) {
		c.assigned = "{arn: arn/eu-west-1/x}"
		r := enginetest.Start(t, p, "{defaultTags: {region: eu-west-1}}").Declare(thingToken, "web").Up("{}")
		r.Engine = enginetest.Start(t, p, "{defaultTags: {region: !secret eu-west-1}}")
		r.Up("{}").RequireHidden("eu-west-1")
		require.Empty(t, r.Diff("{}"))
		require.Equal(t, []string{"create"}, c.calls)
	})
}

func TestAnErrorIsMaskedThoughTrimmedAndOnlyBeyondChance(t *testing.T) {
	const key = "-----BEGIN KEY-----\nMIIEvQIBADANBg\n-----END KEY-----\n"
	forBoth(t, func(t *testing.T, c *cloud, p *info.Provider) {
		program := fmt.Sprintf("{note: !secret %q, size: !secret 1, tags: !secret {hushkey: not}}", key)
		c.fail("create", errors.New("hushkey is bad: "+key))
		r := declare(t, p)
		require.Regexp(t, `: \[secret] is bad: \[secret]$`, r.TryUp(program).Error())

		c.fail("create", errors.New("subnet 10.0.1.0/24 is not in "+key))
		require.ErrorContains(t, r.Declare(thingToken, "other").TryUp("{}"), "subnet 10.0.1.0/24 is not in [secret]")
	})
}

func TestSecretsSurviveAProviderThatRenamesThem(t *testing.T) {
	forBoth(t, func(t *testing.T, _ *cloud, p *info.Provider) {
		old := declare(t, p).Up("{size: !secret 73519, rules: [{name: a, port: !secret 73519}]}")
		p.Resources[thingName].Fields = overrides{"size": {Name: "capacity"}, "rule": {Name: "rule", MaxItemsOne: new(true)}}
		r := under(t, old, p)
		require.NoError(t, r.Read())
		r.RequireHidden("73519")
	})
}

func TestErrorsAndLogsHoldNoSecret(t *testing.T) {
	const program = `{note: !secret "hunter\"2", password: p4ssw0rd, keyWo: wr1te-only, size: !secret 73519, login: {token: t0k}}`
	const quoted = `hunter"2 "hunter\"2" p4ssw0rd wr1te-only 73519 t0k ap1-key`
	const masked = `[secret] "[secret]" [secret] [secret] [secret] [secret] [secret]`
	eachForBoth(t, map[string]func(*enginetest.Resource) error{
		"create": func(r *enginetest.Resource) error { r.ID = ""; return r.TryUp(program) },
		"update": func(r *enginetest.Resource) error { return r.TryUp("{steps: [a], " + program[1:]) },
		"read":   (*enginetest.Resource).Read,
		"delete": (*enginetest.Resource).Destroy,
	}, func(t *testing.T, c *cloud, p *info.Provider, operate func(*enginetest.Resource) error) {
		r := declare(t, p).Up(program)
		r.Engine = enginetest.Start(t, p, "{apiKey: ap1-key}")
		c.during = func(ctx context.Context, _ string) error {
			tflog.Info(ctx, "sending", map[string]any{"body": quoted})
			return errors.New(quoted)
		}
		require.ErrorContains(t, operate(r), masked)
		require.Contains(t, strings.Join(r.Take(diag.Debug), "\n"), "body="+masked)
	})
}

func TestCheckFailuresHoldNoSecret(t *testing.T) {
	oneOf := func(s *schema.Schema) { s.ValidateFunc = validation.StringInSlice([]string{"a"}, false) }
	p := newCloud(t).sdk(fields{
		"mode": with(text(), oneOf), "password": with(text(), sensitive, oneOf), "size": optional(schema.TypeInt),
		"limits": collection(schema.TypeMap, schema.TypeInt),
		"hint": with(text(), func(s *schema.Schema) {
			s.ValidateFunc = func(v any, _ string) ([]string, []error) { return []string{fmt.Sprint("weak: ", v)}, nil }
		}),
	})
	for _, program := range []string{"{mode: !secret hunter2}", "{password: hunter2}", "{size: !secret hunter2}", "{limits: !secret {hunter2: x}}"} {
		_, err := declare(t, p).Check(program)
		require.Error(t, err, program)
		require.NotContains(t, err.Error(), "hunter2")
	}
	r := declare(t, p).Up("{hint: !secret hunter2}")
	require.Equal(t, []string{"hint: weak: [secret]"}, r.Take(diag.Warning))
}

func TestWriteOnly(t *testing.T) {
	program := func(key string, version int) string {
		return fmt.Sprintf("{keyWo: %s, login: {userName: u, pinWo: %[1]s}, size: %d}", key, version)
	}
	forBoth(t, func(t *testing.T, c *cloud, p *info.Provider) {
		r := declare(t, p)
		requireSent := func(key string) {
			t.Helper()
			require.Equal(t, `"`+key+`"`, c.member(c.config, "key_wo"))
			require.Contains(t, c.member(c.config, "login"), `"pin_wo":"`+key+`"`)
			require.NotContains(t, fmt.Sprint(r.Outputs), key)
			r.RequireHidden(key)
		}
		require.NotContains(t, fmt.Sprint(r.Preview(program("first", 1))), "first")
		r.Up(program("first", 1))
		requireSent("first")
		require.Empty(t, r.Diff(program("second", 1)))
		require.Empty(t, r.Diff(program("UNKNOWN", 1)))
		require.Equal(t, changes{"~ size: 1 => 2"}, r.Diff(program("second", 2)))
		r.Up(program("second", 2))
		requireSent("second")
		r.Up(program("second", 3))
		requireSent("second")
		require.Empty(t, r.Refresh())
		enginetest.RequireProperties(t, program("!secret second", 3), r.Inputs)
	})
}

func TestACopyOfARotatedSecretStaysSecret(t *testing.T) {
	c := newCloud(t)
	c.assigned = "{arn: db/hunter2}"
	r := declare(t, c.sdk(sdkThing())).Up("{note: !secret hunter2}")
	r.Up("{note: !secret rotated}").Up("{note: !secret rotated, size: 1}").RequireHidden("hunter2")
}

func TestSecretsThatTheProviderAltersStaySecret(t *testing.T) {
	type altered struct{ before, program, assigned, hidden string }
	each(t, map[string]altered{
		"newly secret and lower-cased": {"{lower: Hunter2}", "{lower: !secret Hunter2}", "{}", "hunter2"},
		"newly secret and retyped":     {`{size: "73519"}`, `{size: !secret "73519"}`, "{}", "73519"},
		"lower-cased into a copy":      {"", "{lower: !secret Hunter2}", "{arn: db/hunter2}", "hunter2"},
		"a number as text":             {"", "{size: !secret 73519}", `{arn: db/73519}`, "73519"},
		"in base64":                    {"", "{lower: !secret hunter2}", `{arn: Basic dXNlcjpodW50ZXIy}`, "odW50ZXIy"},
		"escaped into JSON":            {"", `{lower: !secret "hunter&2"}`, `{arn: '{"pw":"hunter\u00262"}'}`, "hunter"},
	}, func(t *testing.T, tc altered) {
		c := newCloud(t)
		c.assigned = tc.assigned
		members := sdkThing()
		members["lower"] = text()
		members["lower"].StateFunc = func(v any) string { return strings.ToLower(v.(string)) }
		thing := c.sdkResource(members)
		r := declare(t, c.sdkProvider(thing))
		if tc.before != "" {
			r.Up(tc.before)
		}
		r.Up(tc.program).RequireHidden(tc.hidden)
	})
}
