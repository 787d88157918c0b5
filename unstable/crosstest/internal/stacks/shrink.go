package stacks

import (
	"context"
	"slices"

	"github.com/trestle-iac/trestle/unstable/crosstest/internal/stacks/cloud"
)

// A cut makes a stack smaller, in place. It leaves a valid stack whatever was cut before.
type cut func(*Stack)

// Shrink returns a smaller stack that shows the same kind of difference, and its result. It tries many cuts at once,
// because a run of OpenTofu costs little more for many stacks than for one.
func Shrink(ctx context.Context, s Stack, result Result) (Stack, Result, error) {
	for _, cuts := range []func(Stack) []cut{largeCuts, smallCuts, largeCuts} {
		var err error
		if s, result, err = shrinkBy(ctx, s, result, cuts); err != nil {
			return s, result, err
		}
	}
	return s, result, nil
}

func shrinkBy(ctx context.Context, s Stack, result Result, cutsOf func(Stack) []cut) (Stack, Result, error) {
	for {
		whole := s.String()
		cuts := slices.DeleteFunc(cutsOf(s), func(c cut) bool { return s.after(c).String() == whole })
		var singles, runs []Stack
		for _, c := range cuts {
			singles = append(singles, s.after(c))
		}
		results, err := Check(ctx, singles)
		if err != nil {
			return s, result, err
		}
		// Cuts that can be made one at a time mostly can be made together. Keep the longest run of them that can.
		var spare []cut
		for i, c := range cuts {
			if results[i].Fault == result.Fault {
				spare = append(spare, c)
				runs = append(runs, s.after(spare...))
			}
		}
		if results, err = Check(ctx, runs); err != nil {
			return s, result, err
		}
		longest := len(runs) - 1
		for longest >= 0 && results[longest].Fault != result.Fault {
			longest--
		}
		if longest >= 0 {
			s, result = runs[longest], results[longest]
		}
		if longest < 0 || longest == len(runs)-1 {
			return s, result, nil
		}
	}
}

func (s Stack) after(cuts ...cut) Stack {
	s.steps = slices.Clone(s.steps)
	for n := range s.steps {
		s.steps[n] = s.steps[n].clone()
	}
	for _, c := range cuts {
		c(&s)
	}
	return s
}

// largeCuts removes steps, the last first so that the others keep their numbers, and then resources.
func largeCuts(s Stack) []cut {
	var cuts []cut
	for n := range slices.Backward(s.steps) {
		cuts = append(cuts, func(s *Stack) { s.steps = slices.Delete(s.steps, n, n+1) })
	}
	for _, label := range labels {
		cuts = append(cuts, func(s *Stack) {
			for n := range s.steps {
				s.steps[n] = s.steps[n].without(label)
			}
		})
	}
	return cuts
}

// smallCuts removes the package's options, and each setting of a resource from all steps at once.
func smallCuts(Stack) []cut {
	cuts := []cut{
		func(s *Stack) { s.terraformOrder = false },
		func(s *Stack) { s.viaProtocol = false },
		func(s *Stack) { s.autonaming = false },
	}
	edits := []func(*declaration){
		func(d *declaration) { d.event = "" },
		func(d *declaration) { d.renamed = false },
		func(d *declaration) { d.Library = cloud.SDKv2 },
		func(d *declaration) { d.deleteBeforeReplace = false },
		func(d *declaration) { d.replaceOnChanges = nil },
		func(d *declaration) { d.Name = d.label + "-1" },
		func(d *declaration) { d.Zone = "" },
		func(d *declaration) { d.Parent = "" },
		func(d *declaration) { d.Note = "" },
		func(d *declaration) { d.Peer = "" },
		func(d *declaration) { d.Revision = "" },
		func(d *declaration) { d.Owner = "" },
	}
	for _, name := range []string{cloud.Origin, cloud.Link, cloud.Rule} {
		edits = append(edits, func(d *declaration) {
			d.Blocks = slices.DeleteFunc(d.Blocks, func(b cloud.Block) bool { return b.Name == name })
		})
	}
	for _, label := range labels {
		for _, edit := range edits {
			cuts = append(cuts, func(s *Stack) {
				for _, program := range s.steps {
					if d := program.find(label); d != nil {
						edit(d)
					}
				}
			})
		}
	}
	return cuts
}
