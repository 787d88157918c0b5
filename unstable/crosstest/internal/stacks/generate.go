package stacks

import (
	"fmt"
	"math/rand/v2"
	"slices"

	"github.com/trestle-iac/trestle/unstable/crosstest/internal/stacks/cloud"
)

var labels = []string{"alpha", "bravo", "charlie", "delta", "echo"}

type dice struct {
	*rand.Rand
	ambiguous bool
}

func (d dice) percent(p int) bool { return d.IntN(100) < p }

func pick[T any](d dice, choices ...T) T { return choices[d.IntN(len(choices))] }

// other picks a choice that is not the current one.
func other(d dice, current string, choices ...string) string {
	return pick(d, slices.DeleteFunc(choices, func(choice string) bool { return choice == current })...)
}

// Nth returns one of a seed's stacks. It is the same on every machine. Only an ambiguous stack may have a reference that
// a provider cannot trace by its value, for which Trestle is known to replace more than OpenTofu does.
func Nth(seed, n int, ambiguous bool) Stack {
	d := dice{rand.New(rand.NewPCG(uint64(seed), uint64(n))), ambiguous}
	s := Stack{terraformOrder: d.percent(30), viaProtocol: d.percent(40), autonaming: d.percent(50)}
	unused := labels[:2+d.IntN(4)]
	var program step
	// One resource may join in a later step.
	for len(unused) > 1 || len(unused) > 0 && (len(program) < 2 || d.percent(75)) {
		program, unused = append(program, d.declare(unused[0], program)), unused[1:]
	}
	s.steps = []step{program}
	for range 1 + d.IntN(3) {
		program = program.clone()
		for i := range program {
			program[i].event = ""
		}
		for range 1 + d.IntN(2) {
			// A change to an early resource reaches more dependents.
			i := min(d.IntN(len(program)), d.IntN(len(program)))
			if len(program) > 2 && d.percent(6) {
				program = program.without(program[i].label)
			} else if !program[i].external {
				d.change(&program[i], program[:i])
			}
		}
		for i, r := range program {
			goesUnseen := r.event.forcesReplacement() && (r.deleteBeforeReplace || r.Kind.HasUniqueName())
			if goesUnseen && !ambiguous && !s.steps[len(s.steps)-1].showsReferencesTo(r.label) {
				program[i].event = ""
			}
		}
		if len(unused) > 0 && d.percent(50) {
			program, unused = append(program, d.declare(unused[0], program)), nil
		}
		s.steps = append(s.steps, program)
	}
	if d.percent(40) {
		s.steps = append(s.steps, nil)
	}
	return s
}

// showsReferencesTo reports whether the references to a resource can be told from their values alone. That is all that a
// provider has when the engine deletes a resource first for --replace or a taint, since no Diff shows its state. Each
// must be to a generated output, and be the only reference in its input.
func (s step) showsReferencesTo(label string) bool {
	for _, d := range s {
		inputs := map[string]string{"parent": d.Parent, "peer": d.Peer, "tags": d.Owner}
		for _, b := range d.Blocks {
			inputs[b.Name] += b.Parent + b.Peer
		}
		for _, text := range inputs {
			matches := reference.FindAllStringSubmatch(text, -1)
			if slices.ContainsFunc(matches, func(m []string) bool { return m[1] == label && (m[2] == "name" || len(matches) > 1) }) {
				return false
			}
		}
	}
	return true
}

func (d dice) declare(label string, earlier step) declaration {
	r := declaration{
		label:  label,
		Type:   cloud.Type{Kind: pick(d, cloud.Kinds...), Library: pick(d, cloud.SDKv2, cloud.Framework)},
		Fields: cloud.Fields{Name: label + "-1", Zone: pick(d, "north", "south")},
	}
	if len(earlier) == 0 && d.percent(50) {
		r.Kind = pick(d, cloud.Server, cloud.Role, cloud.Bucket)
	}
	if len(earlier) < 2 && !slices.ContainsFunc(earlier, func(e declaration) bool { return e.external }) && d.percent(10) {
		r.external = true
		return r
	}
	r.Note, r.deleteBeforeReplace = pick(d, "", "plain"), d.percent(20)
	if d.percent(25) {
		r.replaceOnChanges = pick(d, triggers...)
	}
	for range 1 + d.IntN(2) {
		d.link(&r, earlier)
	}
	return r
}

// link sets one field that may hold a reference, in a new block or at the top level.
func (d dice) link(r *declaration, earlier step) {
	if d.percent(45) {
		*pick(d, &r.Parent, &r.Parent, &r.Parent, &r.Peer, &r.Owner) = d.reference(earlier)
		return
	}
	block := cloud.Block{Name: pick(d, cloud.Origin, cloud.Link, cloud.Rule), Label: fmt.Sprint("label", d.IntN(1000))}
	*pick(d, &block.Parent, &block.Parent, &block.Peer) = d.reference(earlier)
	if d.percent(30) {
		*pick(d, &block.Parent, &block.Peer) = d.reference(earlier)
	}
	r.Blocks = append(slices.DeleteFunc(r.Blocks, func(b cloud.Block) bool { return b.Name == cloud.Origin && block.Name == cloud.Origin }), block)
}

func (d dice) reference(earlier step) string {
	if len(earlier) == 0 || d.percent(10) {
		return pick(d, "", "elsewhere")
	}
	parent, output := pick(d, earlier...), pick(d, "id", "id", "id", "arn", "arn", "name", "name")
	// No provider is told where a value came from. If the name is the ID, a reference to it, or a longer text with it,
	// could mean either.
	avoidsName := !d.ambiguous && (parent.Kind == cloud.Bucket || parent.Kind == cloud.Blob)
	if avoidsName && output == "name" {
		output = "id"
	}
	text := fmt.Sprintf("${%s.%s}", parent.label, output)
	if d.percent(10) && !avoidsName {
		return cloud.Via + text
	}
	return text
}

func (d dice) change(r *declaration, earlier step) {
	switch n := d.IntN(100); {
	case n < 25:
		r.Zone = other(d, r.Zone, "north", "south", "east")
	case n < 33:
		r.Name = other(d, r.Name, r.label+"-1", r.label+"-2", r.label+"-3")
	case n < 45:
		r.event = replaceFlag
	case n < 51:
		r.event = taint
	case n < 56:
		r.event = drift
	case n < 59:
		r.event = vanish
	case n < 64:
		r.renamed = true
	case n < 70:
		r.Library = cloud.Successor
	case n < 77:
		d.link(r, earlier)
	case n < 80 && len(r.Blocks) > 0:
		i := d.IntN(len(r.Blocks))
		r.Blocks = slices.Delete(r.Blocks, i, i+1)
	default:
		d.editInPlace(r)
	}
}

// editInPlace changes a field that the provider updates. It is often the one that replaceOnChanges names.
func (d dice) editInPlace(r *declaration) {
	field := d.IntN(len(triggers))
	if d.percent(50) {
		r.replaceOnChanges = triggers[field]
	}
	origin := slices.IndexFunc(r.Blocks, func(b cloud.Block) bool { return b.Name == cloud.Origin })
	switch {
	case field == 0:
		r.Note = other(d, r.Note, "", "plain", "fancy")
	case field == 1:
		r.Revision = other(d, r.Revision, "", "rev1", "rev2")
	case origin < 0:
		r.Blocks = append(r.Blocks, cloud.Block{Name: cloud.Origin, Label: "first"})
	default:
		r.Blocks[origin].Label = other(d, r.Blocks[origin].Label, "first", "second")
	}
}
