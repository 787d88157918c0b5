package harness

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/trestle-iac/trestle/pkg/tfshim"
	"github.com/trestle-iac/trestle/pkg/tfshim/protocol"
	"github.com/trestle-iac/trestle/unstable/crosstest/internal/memory"
)

// State is what OpenTofu had stored at some point in a case.
type State struct {
	// Resource is the entry among the resources of a state file.
	Resource []byte
	// HCL is the resource's block, as it was last applied. It is empty if it has not been.
	HCL string
	// Subject is the provider that is to read the state. It may be a later version than the one that wrote it.
	Subject *Subject
}

// Provider starts the state's provider on an empty cloud, behind the plugin protocol as a binary is.
func (s State) Provider(ctx context.Context) (tfshim.Provider, error) {
	started, err := command{Step: Step{Subject: s.Subject}, cloud: &memory.Cloud{}, witness: &witness{}}.start(ctx)
	if err != nil {
		return nil, err
	}
	return protocol.NewProvider6(started.server), nil
}

// States runs cases as OpenTofu does, and returns each different state that a command of a case started or ended with.
func States(ctx context.Context, cases ...Case) ([][]State, error) {
	states, errs := make([][]State, len(cases)), make([]error, len(cases))
	requests := make(chan *request)
	for i, c := range cases {
		go func() {
			defer func() { requests <- nil }()
			m := member{name: fmt.Sprintf("cross_case%d", i), requests: requests}
			note := func(subject *Subject) {
				state := State{Resource: bytes.ReplaceAll(m.state, []byte(m.name), []byte(subject.Type)), Subject: subject}
				if m.applied != nil {
					state.HCL = m.applied.HCL(subject.Type)
				}
				isSame := func(other State) bool { return other.Subject == subject && bytes.Equal(other.Resource, state.Resource) }
				if m.state != nil && !slices.ContainsFunc(states[i], isSame) {
					states[i] = append(states[i], state)
				}
			}
			_, errs[i] = run(c, func(cmd command) (outcome, error) {
				note(cmd.Subject)
				defer note(cmd.Subject)
				return m.run(ctx, cmd)
			})
		}()
	}
	serveRequests(ctx, requests, len(cases))
	return states, errors.Join(errs...)
}
