package server_test

import (
	"testing"

	"github.com/stretchr/testify/require"
)

// With an alias and `up --replace`, or a rename without an alias, only the inputs tie the two objects together.
func TestANewObjectUnderAnotherNameAndIDOutlivesTheOld(t *testing.T) {
	for name, tc := range map[string]struct {
		shelf    shelf
		program  string
		contents map[string]string
	}{
		"the same inputs":           {shelf{idOf: idIsCount}, "{key: a, content: one}", map[string]string{"a": "one"}},
		"the same key":              {shelf{idOf: idIsCount}, "{key: a, content: two}", map[string]string{"a": "two"}},
		"a digest for an ID":        {shelf{idOf: idIsDigest}, "{key: a, content: two}", map[string]string{"a": "two"}},
		"a delete that resets":      {shelf{idOf: idIsCount, resets: true}, "{key: a, content: two}", map[string]string{"a": "two"}},
		"alike, but another object": {shelf{idOf: idIsCount}, "{key: b, content: one}", map[string]string{"b": "one"}},
	} {
		t.Run(name, func(t *testing.T) {
			old := declare(t, tc.shelf.provider(t)).Up("{key: a, content: one}")
			old.NewRun()
			old.Declare(thingToken, "bystander").Up("{key: z, content: one}")
			old.Declare(thingToken, "renamed").Up(tc.program)
			require.NoError(t, old.Delete())
			tc.contents["z"] = "one"
			require.Equal(t, tc.contents, tc.shelf.contents)
			if tc.contents["a"] != "" {
				requireWarning(t, old.Engine, `undid the resource "renamed"`)
			}
		})
	}
}

func TestAnObjectThatTakesOverAKeyOutlivesItsFormerOwner(t *testing.T) {
	each(t, map[string]shelf{
		"the key is the ID":        {idOf: idIsKey},
		"the cloud chooses the ID": {idOf: idIsCount},
		"a digest for an ID":       {idOf: idIsDigest},
		"a constant ID":            {idOf: idIsFixed},
	}, func(t *testing.T, s shelf) {
		first := declare(t, s.provider(t)).Up("{key: a, content: one}")
		second := first.Declare(thingToken, "second").Up("{key: b, content: two}")

		first.NewRun()
		oldFirst, oldSecond := first.Succeed("{key: b, content: one}"), second.Succeed("{key: a, content: two}")
		require.NoError(t, oldFirst.Delete())
		require.NoError(t, oldSecond.Delete())
		require.Equal(t, contents{"a": "two", "b": "one"}, s.contents, "swapped, and created first")

		first.NewRun()
		oldFirst = first.Succeed("{key: a, content: one}")
		second.Doom("{key: c, content: two}")
		require.NoError(t, second.Delete())
		second.Up("{key: c, content: two}")
		require.NoError(t, oldFirst.Delete())
		require.Equal(t, contents{"a": "one", "c": "two"}, s.contents, "shifted, and one deleted first")
		requireWarning(t, first.Engine, "applied again")
	})
}

// A rename without an alias whose run fails after the create leaves two resources that name one object.
func TestAnObjectThatStaysOutlivesAnotherRecordOfIt(t *testing.T) {
	type twin struct {
		shelf   shelf
		warning string
	}
	each(t, map[string]twin{
		"one ID":  {shelf{idOf: idIsKey}, `"renamed" names the same object`},
		"two IDs": {shelf{idOf: idIsCount}, "applied again"},
	}, func(t *testing.T, tc twin) {
		const program = "{key: a, content: one}"
		old := declare(t, tc.shelf.provider(t)).Up(program)
		renamed := old.Declare(thingToken, "renamed").Up(program)

		old.NewRun()
		renamed.Up(program)
		require.NoError(t, old.Delete())
		require.Equal(t, contents{"a": "one"}, tc.shelf.contents)
		requireWarning(t, old.Engine, tc.warning)
	})
}
