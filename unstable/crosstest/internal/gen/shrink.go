package gen

import (
	"maps"
	"slices"
)

// Shrink returns a smaller case that still fails. fails judges many cases at once, because a run of OpenTofu costs
// little more for many than for one. rapid's own shrinker tries one at a time, and would take minutes.
func Shrink(c Case, fails func([]Case) []bool) Case {
	const batch = 24
	tried := map[any]bool{}
	for {
		parts := slices.DeleteFunc(c.parts(), func(part any) bool { return tried[part] })
		if len(parts) == 0 {
			return c
		}
		parts = parts[:min(batch, len(parts))]
		var candidates []Case
		for _, part := range parts {
			tried[part] = true
			candidates = append(candidates, c.without(part))
		}
		// Parts that can go one at a time mostly can go together. Keep the longest run of them that does.
		var spare []any
		var runs []Case
		for i, failed := range fails(candidates) {
			if failed {
				spare = append(spare, parts[i])
				runs = append(runs, c.without(spare...))
			}
		}
		if len(runs) == 0 {
			continue
		}
		longest := len(runs) - 1
		if !fails(runs[longest:])[0] {
			failed := fails(runs)
			for longest > 0 && !failed[longest] {
				longest--
			}
		}
		c = runs[longest]
		for _, part := range spare[min(longest+2, len(spare)):] {
			delete(tried, part)
		}
	}
}

func (c Case) without(parts ...any) Case {
	smaller := c
	smaller.cuts = cuts{}
	maps.Copy(smaller.cuts, c.cuts)
	for _, part := range parts {
		smaller.cuts[part] = true
	}
	return smaller
}

// parts lists what could be cut to some effect, larger parts first.
func (c Case) parts() []any {
	var parts []any
	var values []*value
	for _, s := range slices.Backward(c.steps) {
		if parts = append(parts, s); s.config != nil && !c.cuts[s] {
			values = append(values, s.config.parts...)
		}
	}
	for _, path := range c.ignored {
		parts = append(parts, path)
	}
	var traits []any
	for fields := []*field{c.root}; len(fields) > 0; fields = fields[1:] {
		f := fields[0]
		for flag := flags(1); flag < endOfFlags; flag <<= 1 {
			if f.is(flag) {
				traits = append(traits, flagOf{f, flag})
			}
		}
		if f.elem != nil {
			fields = append(fields, f.elem)
		}
		for _, member := range f.members {
			if !c.cuts[member] && !f.plain {
				parts, fields = append(parts, member), append(fields, member)
			}
		}
	}
	for seen := map[*value]bool{}; len(values) > 0; values = values[1:] {
		if v := values[0]; !seen[v] && !c.cuts[v] {
			seen[v] = true
			parts, values = append(parts, v), append(values, v.parts...)
		}
	}
	whole := c.arguments()
	return slices.DeleteFunc(append(parts, traits...), func(part any) bool {
		return c.cuts[part] || c.without(part).arguments() == whole
	})
}
