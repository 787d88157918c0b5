package info

import (
	"github.com/pulumi/pulumi/sdk/v3/go/common/tokens"

	"github.com/trestle-iac/trestle/internal/shape/tokenname"
	"github.com/trestle-iac/trestle/pkg/tfshim"
)

// Action overrides one action. An action becomes a resource that runs when it is created, and when its inputs change.
type Action struct {
	// Tok is the resource's token, such as acme:index/restartAction:RestartAction.
	Tok                tokens.Type
	Fields             map[string]*Schema
	Docs               *Doc
	DeprecationMessage string
}

func (a *Action) token() *string { return (*string)(&a.Tok) }

// fillActions names each action as the strategy would name a resource, with "Action" at the end.
// A strategy may well have been written for the resources alone, so an action that it cannot name is only left out.
func (p *Provider) fillActions(strategy ResourceStrategy) error {
	if _, runsActions := p.P.(tfshim.ActionRunner); !runsActions || strategy == nil {
		return nil
	}
	return fill(p, tfshim.Actions, &p.Actions, func(name string, entry *Action) error {
		var named Resource
		if entry.Tok == "" && strategy(name, &named) == nil && named.Tok != "" {
			_, _, member := tokenname.Split(string(named.Tok))
			entry.Tok = tokens.Type(tokenname.Rename(string(named.Tok), member+"Action"))
		}
		return nil
	})
}
