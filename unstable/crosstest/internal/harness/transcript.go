package harness

import (
	"crypto/sha256"
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// Transcript is what a provider saw, and what a tool decided, in the course of a case.
type Transcript struct {
	lines []line
	// reasons are the errors behind the failed steps.
	reasons []string
	// requests are the RPCs that Pulumi made in each command.
	requests []line
}

// line is a fact, such as "2 apply: plan.prior". A key without a colon is that of an action.
type line struct{ key, value string }

func (l line) isAction() bool { return !strings.Contains(l.key, ":") }

const separator = " = "

func (t *Transcript) add(key, value string) { t.lines = append(t.lines, line{key, value}) }

// Actions lists what was decided in each command, such as "create same update same".
func (t Transcript) Actions() string {
	var actions []string
	for _, l := range t.lines {
		if l.isAction() {
			actions = append(actions, l.value)
		}
	}
	return strings.Join(actions, " ")
}

// Succeeded reports whether any command came to a decision.
func (t Transcript) Succeeded() bool {
	return slices.ContainsFunc(t.lines, func(l line) bool {
		return l.isAction() && Action(l.value) != failed && !Action(l.value).endsCase()
	})
}

// Reasons returns the errors behind the failed steps.
func (t Transcript) Reasons() []string { return t.reasons }

// Digest stands for the whole transcript, on one line.
func (t Transcript) Digest() string {
	sum := sha256.Sum256([]byte(t.String()))
	return fmt.Sprintf("%x %s", sum[:8], t.Actions())
}

// String writes the transcript. A long value that was already given is written as ^ and the number of that line.
func (t Transcript) String() string {
	const long = 16
	var text strings.Builder
	given := map[string]int{}
	for i, l := range t.lines {
		if first, ok := given[l.value]; ok {
			l.value = "^" + strconv.Itoa(first)
		} else if len(l.value) > long {
			given[l.value] = i + 1
		}
		text.WriteString(l.key + separator + l.value + "\n")
	}
	return text.String()
}

// ParseTranscript reads what String wrote.
func ParseTranscript(text string) (Transcript, error) {
	var t Transcript
	for written := range strings.Lines(text) {
		key, value, ok := strings.Cut(strings.TrimRight(written, "\r\n"), separator)
		if !ok {
			return Transcript{}, fmt.Errorf("line %d is not of the form KEY = VALUE", len(t.lines)+1)
		}
		if number, refers := strings.CutPrefix(value, "^"); refers {
			first, err := strconv.Atoi(number)
			if err != nil || first < 1 || first > len(t.lines) {
				return Transcript{}, fmt.Errorf("line %d: %s is not an earlier line", len(t.lines)+1, value)
			}
			value = t.lines[first-1].value
		}
		t.add(key, value)
	}
	return t, nil
}

// Difference describes the first place where Trestle's transcript departs from OpenTofu's. It is empty if none does.
func Difference(tofu, trestle Transcript) string {
	return difference("OpenTofu", tofu, "Trestle", trestle.AsFarAs(tofu.Actions()))
}

// AsFarAs cuts Trestle's transcript off where the case ended early, if it did, given what OpenTofu decided.
func (t Transcript) AsFarAs(actions string) Transcript {
	other := strings.Fields(actions)
	if len(other) == 0 || !Action(other[len(other)-1]).endsCase() {
		return t
	}
	commands := 0
	for i, l := range t.lines {
		if !l.isAction() {
			continue
		}
		if commands++; commands == len(other) {
			t.lines = append(t.lines[:i:i], line{l.key, other[len(other)-1]})
			break
		}
	}
	return t
}

func difference(wantName string, want Transcript, gotName string, got Transcript) string {
	for i := range max(len(want.lines), len(got.lines)) {
		if want.at(i) == got.at(i) {
			continue
		}
		var text strings.Builder
		fmt.Fprintf(&text, "%-9s %s\n%-9s %s\n", wantName+":", want.at(i), gotName+":", got.at(i))
		fmt.Fprintf(&text, "%s decided: %s\n%s decided: %s\n", wantName, want.Actions(), gotName, got.Actions())
		for _, reason := range want.reasons {
			fmt.Fprintf(&text, "%s failed in %s\n", wantName, reason)
		}
		for _, reason := range got.reasons {
			fmt.Fprintf(&text, "%s failed in %s\n", gotName, reason)
		}
		return text.String()
	}
	return ""
}

func (t Transcript) at(i int) string {
	if i >= len(t.lines) {
		return "(nothing more)"
	}
	return t.lines[i].key + separator + t.lines[i].value
}
