package server_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/trestle-iac/trestle/pkg/tfbridge/info"
)

// someRules returns rules of distinct names, in any order.
func someRules(random *rand.Rand) (rules []string) {
	for _, name := range random.Perm(5)[:2+random.IntN(3)] {
		rules = append(rules, fmt.Sprintf("{name: r%d, port: %d}", name, 10*name+1+random.IntN(4)/3))
	}
	return rules
}

// ports returns the sorted ports of the rules in a text. Each port belongs to one name.
func ports(text string) (found []string) {
	for _, after := range strings.Split(text, "port: ")[1:] {
		found = append(found, strings.TrimRight(strings.Fields(after)[0], "},"))
	}
	slices.Sort(found)
	return found
}

func without(rules, others []string) string {
	return strings.Join(slices.DeleteFunc(slices.Clone(rules), func(rule string) bool { return slices.Contains(others, rule) }), " ")
}

// requireShown requires that changes show each rule that goes and each that comes, and no other.
func requireShown(t *testing.T, shown changes, before, after []string) {
	t.Helper()
	var went, came string
	for _, line := range shown {
		path, values, _ := strings.Cut(line, ": ")
		old, current, _ := strings.Cut(values, " => ")
		if strings.HasSuffix(path, ".port") {
			old, current = "port: "+old, "port: "+current
		}
		if line[0] == '+' {
			old, current = "", old
		}
		went, came = went+" "+old, came+" "+current
	}
	context := fmt.Sprintf("from %v to %v shows %q", before, after, shown)
	require.NotContains(t, went+came, "<absent>", context)
	require.Equal(t, ports(without(before, after)), ports(went), context)
	require.Equal(t, ports(without(after, before)), ports(came), context)
}

func TestRandomEditsOfASetShowExactlyWhatChanges(t *testing.T) {
	eachForBoth(t, map[string]bool{"in the program": false, "in the cloud": true}, func(t *testing.T, c *cloud, p *info.Provider, drift bool) {
		random, e := rand.New(rand.NewPCG(1, 2)), declare(t, p)
		for range 60 {
			before, after := someRules(random), someRules(random)
			r := e.Declare(thingToken, "web").Up("{rules: [" + strings.Join(before, ", ") + "]}")
			if drift {
				c.remote = "{rule: [" + strings.Join(after, ", ") + "]}"
				requireShown(t, r.Refresh(), before, after)
			} else {
				drawn := r.Diff("{rules: [" + strings.Join(after, ", ") + "]}")
				requireShown(t, append(drawn, noted(t, r)...), before, after)
			}
		}
	})
}
