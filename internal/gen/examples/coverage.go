package examples

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/trestle-iac/trestle/internal/gen/program"
)

// Coverage says how many examples were converted, and why the others were not.
type Coverage struct {
	// Total counts the HCL examples, and Converted those that are shown in some form.
	Total, Converted int
	// Shortened counts the converted examples that are shown without other providers' resources.
	Shortened int
	// ByLanguage counts the programs in each language. An example that only configures the provider has none.
	ByLanguage map[program.Language]int
	Gaps       []Gap
}

// Gap is an example that is left out, whole or in one language.
type Gap struct {
	// Owner is the token of the resource or function whose docs have the example, and Start the example's first line.
	Owner, Start string
	// Language is empty if the example is left out whole.
	Language program.Language
	*program.Refusal
}

func (c *Coverage) record(owner, source string, example program.Example, refused *program.Refusal) {
	if c.ByLanguage == nil {
		c.ByLanguage = map[program.Language]int{}
	}
	c.Total++
	start, _, _ := strings.Cut(strings.TrimSpace(source), "\n")
	if refused != nil {
		c.Gaps = append(c.Gaps, Gap{owner, start, "", refused})
		return
	}
	c.Converted++
	if len(example.Omitted) > 0 {
		c.Shortened++
	}
	for _, language := range program.Languages {
		if refused := example.Refused[language]; refused != nil {
			c.Gaps = append(c.Gaps, Gap{owner, start, language, refused})
		} else if example.Programs[language] != "" {
			c.ByLanguage[language]++
		}
	}
}

func (g Gap) cause() string {
	if g.Language == "" {
		return "left out: " + g.Reason
	}
	return fmt.Sprintf("left out in %s: %s", g.Language, g.Reason)
}

// Summary gives the counts, and a line for each reason with the commonest first. It is empty if there is no example.
func (c Coverage) Summary() string {
	if c.Total == 0 {
		return ""
	}
	var languages []string
	for _, language := range program.Languages {
		languages = append(languages, fmt.Sprintf("%s: %d", language, c.ByLanguage[language]))
	}
	text := fmt.Sprintf("Converted %d of %d examples, %.1f%% (%s)\n",
		c.Converted, c.Total, 100*float64(c.Converted)/float64(c.Total), strings.Join(languages, ", "))
	if c.Shortened > 0 {
		text += fmt.Sprintf("%5d shown without the resources of other providers\n", c.Shortened)
	}
	counts := map[string]int{}
	for _, gap := range c.Gaps {
		counts[gap.cause()]++
	}
	for _, cause := range slices.SortedFunc(maps.Keys(counts), func(a, b string) int { return cmp.Or(counts[b]-counts[a], cmp.Compare(a, b)) }) {
		text += fmt.Sprintf("%5d %s\n", counts[cause], cause)
	}
	return text
}

// Details gives a line for each gap.
func (c Coverage) Details() string {
	var text strings.Builder
	for _, gap := range c.Gaps {
		fmt.Fprintf(&text, "%s: the example %q is %s\n", gap.Owner, gap.Start, strings.TrimSuffix(gap.cause()+": "+gap.Detail, ": "))
	}
	return text.String()
}
