package server_test

import (
	"testing"

	"github.com/stretchr/testify/require"
)

func TestADependentThatTheCloudTakesWithItsParentIsCreatedAgain(t *testing.T) {
	type cascade struct {
		// during changes the cloud as the parent is deleted.
		during func(contents)
		want   string
		writes int
	}
	each(t, map[string]cascade{
		"it is gone":     {func(c contents) { delete(c, "child") }, "one", 1},
		"it is there":    {func(contents) {}, "one", 0},
		"it has drifted": {func(c contents) { c["child"] = "drifted" }, "drifted", 0},
	}, func(t *testing.T, tc cascade) {
		s := shelf{idOf: idIsCount}
		const program = "{key: child, owner: core, content: one}"
		parent := declare(t, s.provider(t)).Up("{key: core, content: old}")
		child := parent.Declare(thingToken, "child").Up(program)

		parent.NewRun()
		parent.Doom("{key: core, content: new}")
		require.False(t, child.GoesWithParent("owner"))
		require.NoError(t, parent.Delete())
		tc.during(s.contents)
		parent.Up("{key: core, content: new}")
		s.writes, s.deletes = 0, 0
		child.Up(program)
		require.Equal(t, contents{"core": "new", "child": tc.want}, s.contents)
		require.Equal(t, tc.writes, s.writes)
		require.Zero(t, s.deletes)
	})
}

// A delete that is pending from a failed run comes early if the old object depends on a parent that is deleted first.
func TestASuccessorIsRestoredWhenItsPredecessorGoesBeforeItIsShown(t *testing.T) {
	each(t, map[string]shelf{
		"the delete takes it":  {idOf: idIsKey},
		"the delete resets it": {idOf: idIsCount, resets: true},
	}, func(t *testing.T, s shelf) {
		const next = "{key: a, content: two, owner: me}"
		r := declare(t, s.provider(t)).Up("{key: a, content: one}")
		old := r.Succeed(next)

		r.NewRun()
		require.NoError(t, old.Delete())
		r.Up(next)
		require.Equal(t, contents{"a": "two"}, s.contents)
	})
}
