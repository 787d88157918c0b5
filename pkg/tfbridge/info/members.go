package info

import (
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/trestle-iac/trestle/internal/shape/tokenname"
	"github.com/trestle-iac/trestle/pkg/tfshim"
)

// entry is a pointer to a value of one of a Provider's maps of members.
type entry[E any] interface {
	*E
	token() *string
}

func (r *Resource) token() *string   { return (*string)(&r.Tok) }
func (d *DataSource) token() *string { return (*string)(&d.Tok) }
func (f *Function) token() *string   { return (*string)(&f.Tok) }

type memberID struct {
	category tfshim.Category
	name     string
}

// member is anything in the package that has a token.
type member struct {
	memberID
	token *string
}

// computedToken is the token that a strategy wanted for a member, and the one it was given.
type computedToken struct{ wanted, given string }

// members lists the package in order of category, then of Terraform name.
func (p *Provider) members() []member {
	return slices.Concat(
		membersOf(tfshim.Resources, p.Resources),
		membersOf(tfshim.DataSources, p.DataSources),
		membersOf(tfshim.EphemeralResources, p.EphemeralResources),
		membersOf(tfshim.Functions, p.Functions),
		membersOf(tfshim.Actions, p.Actions),
	)
}

func membersOf[E any, P entry[E]](category tfshim.Category, entries map[string]P) []member {
	members := make([]member, 0, len(entries))
	for _, name := range slices.Sorted(maps.Keys(entries)) {
		if e := entries[name]; e != nil && *e.token() != "" {
			members = append(members, member{memberID{category, name}, e.token()})
		}
	}
	return members
}

// isComputed reports whether a member's token is a strategy's choice, not the author's.
func (p *Provider) isComputed(m member) bool { return p.computed[m.memberID].given == *m.token }

// separate makes computed tokens distinct from all others. The author's tokens never move. Next served are the
// members that have a pinned token, then those whose wanted token is free, so that a suffix displaces nobody.
func (p *Provider) separate(members []member, pinned map[memberID]string) {
	owners := make(map[string]tfshim.Category, len(members))
	for token := range p.ExtraResources {
		owners[tokenname.Key(token)] = tfshim.Resources
	}
	waiting := slices.DeleteFunc(slices.Clone(members), func(m member) bool {
		if p.isComputed(m) {
			return false
		}
		owners[tokenname.Key(*m.token)] = m.category
		return true
	})
	claim := func(m member, token string) bool {
		key := tokenname.Key(token)
		if _, taken := owners[key]; taken || token == "" || isProviderToken(token) {
			return false
		}
		owners[key], *m.token = m.category, token
		p.computed[m.memberID] = computedToken{wanted: p.computed[m.memberID].wanted, given: token}
		return true
	}
	waiting = slices.DeleteFunc(waiting, func(m member) bool { return claim(m, pinned[m.memberID]) })
	waiting = slices.DeleteFunc(waiting, func(m member) bool { return claim(m, p.computed[m.memberID].wanted) })

	for _, m := range waiting {
		wanted := p.computed[m.memberID].wanted
		_, _, name := tokenname.Split(wanted)
		var substitutes []string
		switch owner, taken := owners[tokenname.Key(wanted)]; {
		case m.category == tfshim.DataSources && (!taken || owner == tfshim.Resources):
			substitutes = []string{"get" + tokenname.UpperFirst(name)}
		case m.category == tfshim.Resources && isProviderToken(wanted):
			own := tokenname.Pascal(p.Name)
			substitutes = []string{own + "Provider", "ProviderResource", own + "ProviderResource"}
		}
		claimName := func(name string) bool { return claim(m, tokenname.Rename(wanted, name)) }
		for n, done := 2, slices.ContainsFunc(substitutes, claimName); !done; n++ {
			done = claimName(name + "V" + strconv.Itoa(n))
		}
	}
}

// isProviderToken reports whether a token is the one that Pulumi keeps for the package's provider resource.
func isProviderToken(token string) bool {
	_, module, name := tokenname.Split(token)
	return strings.EqualFold(name, "provider") && (module == "" || strings.EqualFold(module, "index"))
}
