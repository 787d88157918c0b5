package refcheck

import (
	"fmt"
	"strconv"
	"strings"
)

// Class is a kind of finding.
type Class string

const (
	// WrongSection is a resource named under #/types/, or a type under #/resources/.
	WrongSection Class = "wrong-section"
	// WrongCase is a reference that would resolve in another letter case.
	WrongCase Class = "wrong-case"
	// Missing is a reference to nothing that the schema has.
	Missing Class = "missing"
	// NotChecked is a reference into another document. It is no fault.
	NotChecked Class = "not-checked"
)

var titles = map[Class]string{
	WrongSection: "Wrong section (a resource under #/types/, or the reverse)",
	WrongCase:    "Wrong letter case",
	Missing:      "Missing target",
	NotChecked:   "Not checked (in other documents)",
}

// Report is the result of a check.
type Report struct {
	File string `json:"file"`
	// References counts all references, and Faults those that do not resolve.
	References int `json:"references"`
	Faults     int `json:"faults"`
	// Classes has a group for each class of fault, even an empty one.
	Classes    []Group `json:"classes"`
	NotChecked Group   `json:"notChecked"`
	// Fixed lists the references that were rewritten. The rest of the report describes the file after that.
	Fixed []Finding `json:"fixed,omitempty"`
}

// Group holds the findings of one class.
type Group struct {
	Class      Class `json:"class"`
	References int   `json:"references"`
	// Targets counts what the references point at, however each is spelled.
	Targets  int       `json:"targets"`
	Findings []Finding `json:"findings"`
}

// Finding is one reference.
type Finding struct {
	// Location is a JSON Pointer.
	Location string `json:"location"`
	Line     int    `json:"line,omitempty"`
	Ref      string `json:"ref"`
	// Fix is advice. Replacement is the right reference, where only one can be meant.
	Fix         string `json:"fix,omitempty"`
	Replacement string `json:"replacement,omitempty"`
}

// tally builds a Report.
type tally struct {
	index      *index
	references int
	verdicts   map[string]verdict
	findings   map[Class][]Finding
}

func newTally(x *index) *tally {
	return &tally{index: x, verdicts: map[string]verdict{}, findings: map[Class][]Finding{}}
}

// add judges a reference. Its location is spelled out only if there is something to report.
func (t *tally) add(ref string, line int, location func() string) verdict {
	t.references++
	v, known := t.verdicts[ref]
	if !known {
		_, v = t.index.resolve(ref)
		t.verdicts[ref] = v
	}
	if v.class != "" {
		finding := Finding{Location: location(), Line: line, Ref: ref, Fix: v.fix, Replacement: v.replacement}
		t.findings[v.class] = append(t.findings[v.class], finding)
	}
	return v
}

func (t *tally) report() *Report {
	report := &Report{References: t.references, NotChecked: t.group(NotChecked)}
	for _, class := range []Class{WrongSection, WrongCase, Missing} {
		report.Classes = append(report.Classes, t.group(class))
		report.Faults += len(t.findings[class])
	}
	return report
}

func (t *tally) group(class Class) Group {
	findings := append([]Finding{}, t.findings[class]...)
	targets := map[string]bool{}
	for _, finding := range findings {
		targets[t.verdicts[finding.Ref].target] = true
	}
	return Group{Class: class, References: len(findings), Targets: len(targets), Findings: findings}
}

// String lays the report out for a terminal.
func (r *Report) String() string {
	var out []byte
	if len(r.Fixed) > 0 {
		out = fmt.Appendf(out, "Fixed: %s\n", count(len(r.Fixed), "reference"))
		for _, f := range r.Fixed {
			out = fmt.Appendf(out, "  %s\n    %q is now %q\n", r.place(f), f.Ref, f.Replacement)
		}
		out = append(out, '\n')
	}
	out = r.appendGroups(out, r.Classes...)
	out = r.appendGroups(out, r.NotChecked)
	out = fmt.Appendf(out, "%s: %s, %s", printable(r.File), count(r.References, "reference"), count(r.Faults, "fault"))
	if r.Faults > 0 {
		var parts []string
		for _, g := range r.Classes {
			parts = append(parts, fmt.Sprintf("%d %s", g.References, g.Class))
		}
		out = fmt.Appendf(out, " (%s)", strings.Join(parts, ", "))
	}
	if r.NotChecked.References > 0 {
		out = fmt.Appendf(out, ", %d not checked", r.NotChecked.References)
	}
	return string(out) + "\n"
}

func (r *Report) appendGroups(out []byte, groups ...Group) []byte {
	for _, g := range groups {
		if g.References == 0 {
			continue
		}
		out = fmt.Appendf(out, "%s: %s to %s\n", titles[g.Class], count(g.References, "reference"), count(g.Targets, "target"))
		for _, f := range g.Findings {
			out = fmt.Appendf(out, "  %s\n    %q", r.place(f), f.Ref)
			if f.Fix != "" {
				out = append(out, ": "+f.Fix...)
			}
			out = append(out, '\n')
		}
		out = append(out, '\n')
	}
	return out
}

func (r *Report) place(f Finding) string {
	if f.Line == 0 {
		return printable(f.Location)
	}
	return fmt.Sprintf("%s:%d: %s", printable(r.File), f.Line, printable(f.Location))
}

// printable quotes text that a terminal would act on.
func printable(text string) string {
	if strings.ContainsFunc(text, func(r rune) bool { return !strconv.IsPrint(r) }) {
		return strconv.Quote(text)
	}
	return text
}

func count(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}

// path is a chain of keys from a value up to the schema's root, which is nil.
type path struct {
	parent *path
	key    string
}

func (p *path) to(keys ...string) *path {
	for _, key := range keys {
		p = &path{p, key}
	}
	return p
}

var pointerEscapes = strings.NewReplacer("~", "~0", "/", "~1")

// String returns the path as a JSON Pointer.
func (p *path) String() string {
	if p == nil {
		return ""
	}
	return p.parent.String() + "/" + pointerEscapes.Replace(p.key)
}
