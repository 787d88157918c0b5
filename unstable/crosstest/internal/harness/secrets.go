package harness

import (
	"context"
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
)

// SecretsResult is the outcome of a case with and without secrets.
type SecretsResult struct {
	// Problem is empty if no secret was shown, and the provider saw the same both times.
	Problem string
	// Erratic says that the case does not run the same way twice without secrets, so only the first was checked.
	Erratic bool
	// Checked counts, by the command's outcome, the times that a secret was looked for in the state and the messages.
	Checked map[string]int
}

// Secrets runs a case through Trestle twice, with canaries for values and a provider that tattles. The second time the
// canaries, and other inputs that the seed picks, are Pulumi secrets. The case's provider must have no settings.
func Secrets(ctx context.Context, c Case, seed int) (SecretsResult, error) {
	c = withCanaries(c)
	plain, err := (&secrecy{seed: seed}).run(ctx, c)
	if err != nil {
		return SecretsResult{}, err
	}
	s := &secrecy{seed: seed, marks: true, checked: map[string]int{}}
	secret, err := s.run(ctx, c)
	result := SecretsResult{Problem: s.leak, Checked: s.checked}
	if err != nil || result.Problem != "" {
		return result, err
	}
	// An import hides copies of sensitive fields, so a plain program too may have an update of the marks alone.
	result.Problem = difference("Plain", withoutStateOnlyUpdates(plain, secret), "Secret", withoutStateOnlyUpdates(secret, plain))
	// The SDK walks Go maps, and in a few corners its result depends on their order.
	for repeat := 0; repeat < 16 && result.Problem != "" && err == nil; repeat++ {
		var again Transcript
		if again, err = (&secrecy{seed: seed}).run(ctx, c); err == nil && again.Digest() != plain.Digest() {
			result.Problem, result.Erratic = "", true
		}
	}
	return result, err
}

// withoutStateOnlyUpdates counts an update as no change where it is none in the other run: a value that becomes secret
// is stored again. Any call that such an update made to the provider is still compared. The plan that follows a
// successful write is left as it is, since nothing may remain to be stored then.
func withoutStateOnlyUpdates(own, other Transcript) Transcript {
	own.lines = slices.Clone(own.lines)
	written := false
	for i, l := range own.lines[:min(len(own.lines), len(other.lines))] {
		if !l.isAction() {
			continue
		}
		isNext := strings.HasSuffix(l.key, " next")
		if Action(l.value) == update && Action(other.lines[i].value) == same && (!isNext || !written) {
			own.lines[i].value = string(same)
		}
		written = Action(l.value) != failed && (strings.HasSuffix(l.key, string(Apply)) || strings.HasSuffix(l.key, string(Import)))
	}
	return own
}

// secrecy is one run of a case with canaries.
type secrecy struct {
	seed int
	// marks says whether anything is made secret.
	marks  bool
	engine engine
	// writes counts the applies and imports so far. What is secret changes with it.
	writes int

	leak    string
	checked map[string]int
}

func (s *secrecy) choose(name string, n int) int {
	sum := sha256.Sum256(fmt.Append(nil, s.seed, name))
	return int(binary.BigEndian.Uint32(sum[:]) % uint32(n))
}

// isSecret reports whether a canary is secret by now. A quarter of them become so only at the second write.
func (s *secrecy) isSecret(k canary) bool {
	return s.marks && (s.writes > 1 || s.choose(k.text, 4) > 0)
}

func (s *secrecy) run(ctx context.Context, c Case) (Transcript, error) {
	return run(c, func(cmd command) (outcome, error) {
		b, err := cmd.bridge(ctx)
		if err != nil {
			return outcome{}, err
		}
		if cmd.Op == Apply || cmd.Op == Import {
			s.writes++
		}
		b.info.P = tattler{Provider: b.info.P, witness: cmd.witness, choose: s.choose}
		b.config = s.markMembers("settings", resource.NewPropertyMapFromMap(map[string]any{
			"account": settingCanary.text, "labels": map[string]any{labelCanary.text: "x"},
		}))
		given := resource.PropertyMap{"settings": resource.NewProperty(b.config)}
		if b.resource != nil {
			b.resource.Inputs = s.markMembers("", b.resource.Inputs)
			given["inputs"] = resource.NewProperty(b.resource.Inputs)
		}
		before := s.state()
		result, err := s.engine.command(ctx, cmd.Op, b)
		if s.marks && s.leak == "" && err == nil {
			s.leak = s.findLeak(cmd, result, given, before)
		}
		return result, err
	})
}

func (s *secrecy) markMembers(path string, members resource.PropertyMap) resource.PropertyMap {
	marked := resource.PropertyMap{}
	for key, member := range members {
		marked[key] = s.mark(path+"."+string(key), member)
	}
	return marked
}

// mark makes each secret canary a secret, and any other value now and then. A key is hidden by marking its map.
func (s *secrecy) mark(path string, v resource.PropertyValue) resource.PropertyValue {
	var own []string
	switch {
	case v.IsObject():
		for key := range v.ObjectValue() {
			own = append(own, string(key))
		}
		v = resource.NewProperty(s.markMembers(path, v.ObjectValue()))
	case v.IsArray():
		elems := slices.Clone(v.ArrayValue())
		for i, elem := range elems {
			elems[i] = s.mark(path+"."+strconv.Itoa(i), elem)
		}
		v = resource.NewProperty(elems)
	default:
		own = []string{textOf(v, true)}
	}
	isCanary := slices.ContainsFunc(canaries, func(k canary) bool { return s.isSecret(k) && slices.Contains(own, k.text) })
	if isCanary || s.marks && s.choose(fmt.Sprint(path, s.writes/2), 8) == 0 {
		return resource.MakeSecret(v)
	}
	return v
}

// state returns what the stack stores, but for the ID, which Pulumi never hides.
func (s *secrecy) state() resource.PropertyMap {
	old := s.engine.old
	if old == nil {
		return resource.PropertyMap{}
	}
	return resource.PropertyMap{
		"inputs":  resource.NewProperty(resource.ToResourcePropertyMap(old.inputs)),
		"outputs": resource.NewProperty(resource.ToResourcePropertyMap(old.outputs)),
	}
}

// findLeak describes a secret canary that a command has shown or stored in clear.
func (s *secrecy) findLeak(cmd command, result outcome, given, before resource.PropertyMap) string {
	after := s.state()
	text := func(properties resource.PropertyMap, withSecrets bool) string {
		return textOf(resource.NewProperty(properties), withSecrets)
	}
	wrote := (cmd.Op == Apply || cmd.Op == Import) && result.action != failed
	for _, k := range canaries {
		isGiven := k.isIn(text(given, true))
		if !s.isSecret(k) || !isGiven && (cmd.Op == Import || !k.isIn(text(before, true))) {
			continue
		}
		// A key that the program names only in ignoreChanges is in clear there, and the engine copies it into the inputs.
		if !isGiven && slices.ContainsFunc(cmd.IgnoreChanges, k.isIn) {
			continue
		}
		// The state may hold a value from before it was secret, or from drift, and an import reads one before it is told
		// of it. That lasts until a write succeeds, or for as long as ignoreChanges keeps the plain input.
		wasInClear := k.isIn(text(before, false)) || cmd.Op == Import
		isKeptInClear := len(cmd.IgnoreChanges) > 0 && k.isIn(textOf(after["inputs"], false))
		var places []string
		if !wasInClear {
			places = append(slices.Clone(result.shown), result.reason)
		}
		if !wasInClear || wrote && isGiven && !isKeptInClear {
			places = append(places, text(after, false))
			s.checked[string(cmd.Op)+"/"+string(result.action)]++
		}
		if i := slices.IndexFunc(places, k.isIn); i >= 0 {
			return fmt.Sprintf("The command %q (%s) showed the secret %.60q in:\n%s\nGiven: %s\nIgnoring: %v\nState before: %s\n",
				cmd.Op, result.action, k.text, places[i], text(given, true), cmd.IgnoreChanges, text(before, true))
		}
	}
	return ""
}

// textOf writes a value with its strings as they are, and with or without what is inside its secrets.
func textOf(v resource.PropertyValue, withSecrets bool) string {
	var parts []string
	switch {
	case v.IsSecret() && withSecrets:
		return "secret(" + textOf(v.SecretValue().Element, true) + ")"
	case v.IsSecret():
		return "[secret]"
	case v.IsNumber():
		return strconv.FormatFloat(v.NumberValue(), 'f', -1, 64)
	case v.IsArray():
		for _, elem := range v.ArrayValue() {
			parts = append(parts, textOf(elem, withSecrets))
		}
		return "[" + strings.Join(parts, ", ") + "]"
	case v.IsObject():
		for _, key := range v.ObjectValue().StableKeys() {
			parts = append(parts, string(key)+": "+textOf(v.ObjectValue()[key], withSecrets))
		}
		return "{" + strings.Join(parts, ", ") + "}"
	}
	return fmt.Sprint(v.V)
}
