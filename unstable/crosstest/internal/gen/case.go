package gen

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"
	"pgregory.net/rapid"

	"github.com/trestle-iac/trestle/unstable/crosstest/internal/harness"
)

// Case is a generated schema, and a life for a resource of it.
type Case struct {
	framework bool
	root      *field
	steps     []*step
	ignored   []*ignored
	cuts      cuts
}

type step struct {
	op     harness.Op
	config *value
}

// ignored is an entry of ignore_changes: a field, and then at each level of a collection one key or index.
type ignored struct {
	fields []*field
	keys   []string
}

// Nth returns one of a seed's cases. It is the same on every machine.
func Nth(seed, n int) Case {
	const casesPerSeed = 1_000_000
	return cases.Example(seed*casesPerSeed + n)
}

var cases = rapid.Custom(func(t *rapid.T) Case {
	d := dice{t}
	at := place{framework: d.percent(40), upgrades: d.percent(25)}
	c := Case{framework: at.framework, root: d.resource(at)}
	values := valueDice{dice: d, nullElements: pick(d, 0, 0, 0, 0, 12)} // The SDK refuses most, which would end too many cases early.
	previews := values
	previews.unknowns = true
	config := &value{parts: values.members(c.root)}
	add := func(op harness.Op, config *value) { c.steps = append(c.steps, &step{op, config}) }
	edited := func(percent int) *value {
		if d.percent(percent) {
			config = values.edit(c.root, config)
		}
		return config
	}
	if d.percent(30) {
		add(harness.CustomTimeouts, nil)
	}
	if d.percent(10) {
		add(harness.Preview, previews.edit(c.root, config))
	}
	if d.percent(3) {
		add(harness.FailNext, nil)
	}
	add(harness.Apply, config)
	if d.percent(25) {
		for range 1 + d.below(2) {
			c.ignored = append(c.ignored, d.ignored(c.root, config))
		}
	}
	if at.upgrades {
		add(harness.Upgrade, nil)
		if d.percent(25) {
			add(harness.Refresh, nil)
		}
		if d.percent(10) {
			add(harness.Destroy, nil)
		}
		add(harness.Apply, edited(30))
	}
	for range 1 + d.below(3) {
		switch n := d.below(100); {
		case n < 40:
			add(harness.Apply, edited(100))
		case n < 44:
			add(harness.FailNext, nil)
			add(harness.Apply, edited(100))
		case n < 64:
			add(harness.Preview, previews.edit(c.root, config))
		case n < 70:
			add(harness.Refresh, nil)
		case n < 85:
			add(harness.Drift, values.edit(c.root, config))
			add(harness.Refresh, nil)
			add(harness.Apply, edited(50))
		case n < 88:
			add(harness.Vanish, nil)
			add(harness.Refresh, nil)
		default:
			add(harness.Import, edited(30))
		}
	}
	if d.percent(30) {
		add(harness.Destroy, nil)
	}
	return c
})

// ignored picks a path, which mostly leads to something in the configuration.
func (d dice) ignored(f *field, v *value) *ignored {
	var path ignored
	for {
		f = pick(d, f.members...)
		path.fields = append(path.fields, f)
		if v = v.part(f.name); v == nil {
			v = &value{}
		}
		if f.isSchemaBody() && d.percent(70) {
			path.keys = append(path.keys, "")
			continue
		}
		if f.kind != listKind && f.kind != mapKind || d.percent(30) {
			return &path
		}
		element, index := &value{key: pick(d, mapKeys...)}, 0
		if len(v.parts) > 0 && d.percent(80) {
			index = d.below(len(v.parts))
			element = v.parts[index]
		}
		if f.is(maxOne | flipsMaxOne) {
			index = 0
		}
		key := fmt.Sprintf("[%d]", index)
		if f.kind == mapKind {
			key = "[" + strconv.Quote(element.key) + "]"
		}
		if key == `["*"]` { // Pulumi reads this key as a wildcard, however it is quoted.
			return &path
		}
		path.keys = append(path.keys, key)
		if f, v = f.body(), element; f == nil || d.percent(30) {
			return &path
		}
	}
}

// write returns the entry for a resolved schema, or "" if that lacks one of its fields.
func (path *ignored) write(f *field) string {
	var steps []string
	for i, wanted := range path.fields {
		n := slices.IndexFunc(f.members, func(m *field) bool { return strings.TrimSuffix(m.name, renamedSuffix) == wanted.name })
		if n < 0 {
			return ""
		}
		if steps = append(steps, f.members[n].name); i < len(path.keys) {
			steps[i] += path.keys[i]
		}
		f = f.members[n].body()
	}
	return strings.Join(steps, ".")
}

// version is one version of the case's provider.
type version struct {
	view
	root    *field
	subject *harness.Subject
	// source is the Go expression for subject.
	source func() string
}

// version builds the first version, or else the one after previous.
func (c Case) version(previous *version) *version {
	v := &version{view: view{cuts: c.cuts, framework: c.framework, upgraded: previous != nil}}
	v.root = v.resolve(c.root, 0)
	if len(v.root.members) == 0 {
		v.root.members = []*field{{name: "spare"}} // The SDK panics on timeouts in an empty schema.
	}
	bumped := previous != nil && v.root.is(bumpsVersion)
	if c.framework {
		s := frameworkSchema(v.root)
		if bumped {
			s.Version = 1
		}
		v.subject = harness.FrameworkSchema(s)
		v.source = func() string { return "crosstest.Framework(" + goSource(s) + ")" }
		return v
	}
	build := func() *schema.Resource { return sdkResource(v.root) }
	if v.subject = harness.SDKv2Resource(build()); bumped {
		v.subject = harness.SDKv2Resource(NextVersion(sdkResource(previous.root), build()))
	}
	v.source = func() string {
		if bumped {
			return fmt.Sprintf("crosstest.SDKv2(gen.NextVersion(%s, %s))", goSource(sdkResource(previous.root)), goSource(build()))
		}
		return "crosstest.SDKv2(" + goSource(build()) + ")"
	}
	return v
}

// Build returns the case in the form that the harness runs.
func (c Case) Build() harness.Case {
	built, _ := c.build()
	return built
}

func (c Case) build() (harness.Case, map[*harness.Subject]*version) {
	current := c.version(nil)
	built := harness.Case{Subject: current.subject}
	versions := map[*harness.Subject]*version{current.subject: current}
	for _, s := range c.steps {
		if c.cuts[s] || s.op == harness.CustomTimeouts && (c.framework || !current.root.is(hasTimeouts)) {
			continue
		}
		next := harness.Step{Op: s.op}
		switch s.op {
		case harness.Upgrade:
			current = c.version(current)
			next.Subject, versions[current.subject] = current.subject, current
		case harness.CustomTimeouts:
			next.Timeout = 90 * time.Second
		case harness.Import:
			next.ImportID = "imported"
		}
		if s.config != nil {
			next.Config = writer{current.view, s.op == harness.Drift}.body(current.root, s.config)
		}
		for _, path := range c.ignored {
			if entry := path.write(current.root); entry != "" && !c.cuts[path] && s.config != nil && s.op != harness.Drift {
				next.IgnoreChanges = append(next.IgnoreChanges, entry)
			}
		}
		// What the prior object holds at an ignored path is not known until OpenTofu has run.
		next.EndIfRewritten = len(next.IgnoreChanges) > 0
		built.Steps = append(built.Steps, next)
	}
	return built, versions
}
