package server_test

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"strconv"
	"testing"

	tfdiag "github.com/hashicorp/terraform-plugin-sdk/v2/diag"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"
	"github.com/pulumi/pulumi/sdk/v3/go/common/diag"
	"github.com/stretchr/testify/require"

	"github.com/trestle-iac/trestle/internal/testing/enginetest"
	"github.com/trestle-iac/trestle/pkg/tfbridge/info"
)

// shelf is a cloud that holds contents by key, as a bucket or a folder does. A create overwrites.
type shelf struct {
	// idOf gives the ID of the n-th object that is created.
	idOf func(key, content string, n int) string
	// resets makes a delete leave the content "default", as the delete of a setting does.
	resets bool
	// countsWrites gives each object a computed serial, which every write changes.
	countsWrites bool
	// checksID makes a read find only the object that was created with its ID.
	checksID bool
	// isBlind makes a read see only that an object exists.
	isBlind bool
	// hasIdentity makes the key the resource's identity.
	hasIdentity bool

	contents, ids   map[string]string
	writes, deletes int
}

func idIsKey(key, _ string, _ int) string { return key }
func idIsCount(_, _ string, n int) string { return "obj-" + strconv.Itoa(n) }
func idIsFixed(_, _ string, _ int) string { return "none" }

func idIsDigest(_, content string, _ int) string {
	return fmt.Sprintf("%x", sha256.Sum256([]byte(content)))
}

// provider serves the shelf. The content forces a replacement unless the shelf resets; the owner always does.
func (s *shelf) provider(t *testing.T) *info.Provider {
	s.contents, s.ids = map[string]string{}, map[string]string{}
	read := func(_ context.Context, d *schema.ResourceData, _ any) tfdiag.Diagnostics {
		key := d.Get("key").(string)
		content, exists := s.contents[key]
		var errs []error
		if !exists || s.checksID && s.ids[key] != d.Id() {
			d.SetId("")
		} else if !s.isBlind {
			errs = append(errs, d.Set("content", content))
		}
		if s.countsWrites {
			errs = append(errs, d.Set("serial", s.writes))
		}
		if identity, err := d.Identity(); err == nil {
			errs = append(errs, identity.Set("key", key))
		}
		return tfdiag.FromErr(errors.Join(errs...))
	}
	write := func(ctx context.Context, d *schema.ResourceData, _ any) tfdiag.Diagnostics {
		key, content := d.Get("key").(string), d.Get("content").(string)
		if s.writes++; d.Id() == "" {
			d.SetId(s.idOf(key, content, s.writes))
		}
		s.contents[key], s.ids[key] = content, d.Id()
		return read(ctx, d, nil)
	}
	item := &schema.Resource{
		Schema: fields{
			"key": with(requiredText(), forceNew), "owner": with(text(), forceNew), "note": text(),
			"content": with(text(), func(field *schema.Schema) { field.ForceNew = !s.resets }),
			"serial":  with(optional(schema.TypeInt), readOnly),
		},
		CreateContext: write, UpdateContext: write, ReadContext: read,
		DeleteContext: func(_ context.Context, d *schema.ResourceData, _ any) tfdiag.Diagnostics {
			if s.deletes++; s.resets {
				s.contents[d.Get("key").(string)] = "default"
			} else {
				delete(s.contents, d.Get("key").(string))
			}
			return nil
		},
	}
	if s.hasIdentity {
		item.Identity = &schema.ResourceIdentity{SchemaFunc: func() fields {
			return fields{"key": {Type: schema.TypeString, RequiredForImport: true}}
		}}
	}
	return newCloud(t).sdkProvider(item)
}

type contents = map[string]string

func TestTheOrderOfAReplacement(t *testing.T) {
	type order struct {
		shelf       shelf
		edit        func(*info.Provider)
		next        string
		deleteFirst bool
	}
	unique := func(p *info.Provider) { p.Resources[thingName].UniqueNameFields = []string{"key"} }
	generated := func(p *info.Provider) {
		p.Resources[thingName].Fields = overrides{"key": info.AutoName("key", 20, "-")}
	}
	inParts := func(key, content string, _ int) string { return key + "/" + content }
	each(t, map[string]order{
		"the ID is an input that stays":    {shelf{idOf: idIsKey}, nil, "{key: a, content: one, owner: me}", true},
		"the ID is several that stay":      {shelf{idOf: inParts}, nil, "{key: a, content: one, owner: me}", true},
		"a part of the ID changes":         {shelf{idOf: inParts}, nil, "{key: a, content: two}", false},
		"the ID is an input that changes":  {shelf{idOf: idIsKey}, nil, "{key: b, content: one}", false},
		"the cloud chooses the ID":         {shelf{idOf: idIsCount}, nil, "{key: a, content: two}", false},
		"the identity stays":               {shelf{idOf: idIsCount, hasIdentity: true}, nil, "{key: a, content: two}", true},
		"the identity changes":             {shelf{idOf: idIsCount, hasIdentity: true}, nil, "{key: b, content: one}", false},
		"a unique name stays":              {shelf{idOf: idIsCount}, unique, "{key: a, content: two}", true},
		"a unique name changes":            {shelf{idOf: idIsCount}, unique, "{key: b, content: one}", false},
		"an update that may be promoted":   {shelf{idOf: idIsKey}, nil, "{key: a, content: one, note: n}", true},
		"the same with a given name":       {shelf{idOf: idIsCount}, generated, "{key: a, content: one, note: n}", true},
		"the same with the author's order": {shelf{idOf: idIsCount}, func(p *info.Provider) { p.Resources[thingName].DeleteBeforeReplace = true }, "{key: a, content: one, note: n}", true},
		"Terraform's order":                {shelf{idOf: idIsCount}, func(p *info.Provider) { p.ReplaceOrder = info.TerraformOrder }, "{key: b}", true},
	}, func(t *testing.T, tc order) {
		p := tc.shelf.provider(t)
		if tc.edit != nil {
			tc.edit(p)
		}
		_, response, err := declare(t, p).Up("{key: a, content: one}").Plan(tc.next)
		require.NoError(t, err)
		require.Equal(t, tc.deleteFirst, response.GetDeleteBeforeReplace())
	})

	t.Run("the ID is a generated name, which the successor will not have", func(t *testing.T) {
		p := (&shelf{idOf: idIsKey}).provider(t)
		generated(p)
		_, response, err := declare(t, p).Up("{content: one}").Plan("{content: two}")
		require.NoError(t, err)
		require.False(t, response.GetDeleteBeforeReplace())
	})
}

func TestTheDeleteOfAPredecessorSparesItsSuccessor(t *testing.T) {
	type replacement struct {
		shelf   shelf
		next    string
		want    contents
		deletes int
		warning string
	}
	const same, edited, renamed = "{key: a, content: one}", "{key: a, content: two}", "{key: b, content: one}"
	each(t, map[string]replacement{
		"one ID, and nothing changes":           {shelf{idOf: idIsKey}, same, contents{"a": "one"}, 0, ""},
		"one ID, with a new serial":             {shelf{idOf: idIsKey, countsWrites: true}, same, contents{"a": "one"}, 0, ""},
		"one ID, with new content":              {shelf{idOf: idIsKey}, edited, contents{"a": "two"}, 0, ""},
		"one ID, and a read that sees no more":  {shelf{idOf: idIsKey, isBlind: true}, edited, contents{"a": "two"}, 0, "has the same ID"},
		"a constant ID for one object":          {shelf{idOf: idIsFixed}, edited, contents{"a": "two"}, 0, ""},
		"a constant ID for two objects":         {shelf{idOf: idIsFixed}, renamed, contents{"b": "one"}, 1, ""},
		"one digest for two objects":            {shelf{idOf: idIsDigest}, renamed, contents{"b": "one"}, 1, ""},
		"a new digest, and the old one is gone": {shelf{idOf: idIsDigest, checksID: true}, edited, contents{"a": "two"}, 0, ""},
		"two IDs for one identity":              {shelf{idOf: idIsCount, hasIdentity: true}, same, contents{"a": "one"}, 0, ""},
		"two IDs for one object":                {shelf{idOf: idIsCount}, edited, contents{"a": "two"}, 1, "applied again"},
		"two IDs for one setting":               {shelf{idOf: idIsCount, resets: true}, edited, contents{"a": "two"}, 1, "applied again"},
		"two objects":                           {shelf{idOf: idIsCount}, renamed, contents{"b": "one"}, 1, ""},
	}, func(t *testing.T, tc replacement) {
		// The delete may come in the run of the create or, after a failure elsewhere, in a later one.
		each(t, map[string]bool{"at once": false, "in a later run": true}, func(t *testing.T, isLater bool) {
			s := tc.shelf
			r := declare(t, s.provider(t)).Up(same)
			r.NewRun()
			old := r.Succeed(tc.next)
			if isLater {
				r.NewRun()
				r.Up(tc.next)
			}
			require.NoError(t, old.Delete())
			require.Equal(t, tc.want, s.contents)
			require.Equal(t, tc.deletes, s.deletes)
			if tc.warning != "" {
				requireWarning(t, r.Engine, tc.warning)
			}
			require.Empty(t, r.Refresh())

			require.NoError(t, r.Destroy())
			require.Equal(t, tc.deletes+1, s.deletes)
		})
	})
}

func TestASuccessorWhoseOutputsAreOutOfDateFailsTheRunOnce(t *testing.T) {
	s := shelf{idOf: idIsCount, countsWrites: true}
	r := declare(t, s.provider(t)).Up("{key: a, content: one}")
	old := r.Succeed("{key: a, content: two}")
	require.ErrorContains(t, old.Delete(), "its stored outputs are now out of date")
	require.Equal(t, contents{"a": "two"}, s.contents)

	r.NewRun()
	r.Up("{key: a, content: two}")
	require.NoError(t, old.Delete())
	requireWarning(t, r.Engine, "pulumi up --refresh")
	require.Equal(t, contents{"a": "two"}, s.contents)
}

func TestASuccessorThatComesBackUnderAnotherIDIsNotLeftUnnamed(t *testing.T) {
	c := newCloud(t)
	r := declare(t, c.sdk(sdkThing())).Up("{name: a}")
	c.assigned = "{id: id-2}"
	old := r.Succeed("{name: b}")
	c.calls = nil
	c.on("delete", func(context.Context) error { c.gone, c.assigned = true, "{id: id-3}"; return nil })
	require.ErrorContains(t, old.Delete(), "Run `pulumi up --refresh` to create it again")
	require.Equal(t, []string{"read", "read", "delete", "read", "create", "read", "delete"}, c.calls)
	require.Equal(t, `"id-3"`, c.member(c.prior, "id"))
}

func TestASuccessorUnderAnotherNameIsSpared(t *testing.T) {
	t.Run("with an alias", func(t *testing.T) {
		s := shelf{idOf: idIsCount}
		r := declare(t, s.provider(t)).Up("{key: a, content: one}")
		r.NewRun()
		oldURN := r.URN
		r.URN = enginetest.URN(thingToken, "renamed")
		r.Doom("{key: a, content: two}")
		old := r.Succeed("{key: a, content: two}")
		old.URN = oldURN
		require.NoError(t, old.Delete())
		requireWarning(t, r.Engine, "applied again")
		require.Equal(t, contents{"a": "two"}, s.contents)
	})
	for program, want := range map[string]contents{"{key: a, content: one}": {"a": "one"}, "{key: b, content: one}": {"b": "one"}} {
		s := shelf{idOf: idIsDigest}
		r := declare(t, s.provider(t)).Up("{key: a, content: one}")
		r.NewRun()
		r.Declare(thingToken, "renamed").Up(program)
		require.NoError(t, r.Delete())
		require.Equal(t, want, s.contents, "with no alias")
	}
}

func TestASuccessorIsRestoredWhenAnotherProcessDeletesItsPredecessor(t *testing.T) {
	s := shelf{idOf: idIsCount}
	p := s.provider(t)
	old := declare(t, p).Up("{key: a, content: one}")
	r := under(t, old, p)
	r.Doom("{key: a, content: two}")
	r.Succeed("{key: a, content: two}")
	require.NoError(t, old.Destroy())
	require.Empty(t, s.contents)

	_, err := r.Server.Cancel(t.Context(), nil)
	require.NoError(t, err)
	requireWarning(t, r.Engine, "applied again")
	require.Equal(t, contents{"a": "two"}, s.contents)
}

func TestAFailedCreateBesideItsPredecessorNamesTheOption(t *testing.T) {
	forBoth(t, func(t *testing.T, c *cloud, p *info.Provider) {
		r := declare(t, p).Up("{login: {zone: a}}")
		c.fail("create", errors.New("duplicate"))
		require.ErrorContains(t, r.TryUp("{login: {zone: b}}"), "deleteBeforeReplace")
		err := r.Declare(thingToken, "other").TryUp("{}")
		require.ErrorContains(t, err, "duplicate")
		require.NotContains(t, err.Error(), "deleteBeforeReplace")
		require.Empty(t, r.Take(diag.Warning))
	})
}

// When a provider is replaced, the engine checks each of its resources twice, and makes no Diff.
func TestASuccessorIsRestoredWhenItsProviderIsReplaced(t *testing.T) {
	s := shelf{idOf: idIsCount}
	p := s.provider(t)
	const program = "{key: a, content: one}"
	old := declare(t, p).Up(program)
	r := under(t, old, p)
	_, err := r.Check(program)
	require.NoError(t, err)
	r.Succeed(program)
	require.NoError(t, old.Destroy())

	_, err = r.Server.Cancel(t.Context(), nil)
	require.NoError(t, err)
	requireWarning(t, r.Engine, "applied again")
	require.Equal(t, contents{"a": "one"}, s.contents)
}
