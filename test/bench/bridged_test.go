//go:build linux

package bench

import (
	"context"
	"errors"
	"fmt"

	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/structpb"
)

// subject is a resource of the benchmark's provider.
type subject struct{ name, token string }

var (
	sdkSet       = subject{"bench_set", "bench:index/set:Set"}
	sdkFirewall  = subject{"bench_firewall", "bench:index/firewall:Firewall"}
	frameworkSet = subject{"bench_framework", "bench:index/framework:Framework"}
	echo         = subject{"bench_echo", "bench:index/echo:Echo"}
)

// bridged calls a plugin over gRPC as Pulumi's engine would, about a resource that the plugin has created. Each call
// checks that the plugin did the work.
type bridged struct {
	ctx        context.Context
	plugin     *plugin
	urn, token string
	changed    bool

	// news are as the program gives them; oldInputs and newInputs are as Check returned them.
	news, oldInputs, newInputs *structpb.Struct
	created                    *pulumirpc.CreateResponse
}

// bridge returns the preparation of a call, for a resource whose inputs go from olds to news.
func (s *session) bridge(p *plugin, r subject, changed bool, olds, news object, call func(*bridged) error) preparation {
	return func() (func() error, error) {
		b := &bridged{
			ctx: s.Context(), plugin: p, urn: "urn:pulumi:test::bench::" + r.token + "::subject", token: r.token,
			changed: changed, news: wire(news),
		}
		var err error
		if b.oldInputs, err = b.check(wire(olds)); err != nil {
			return nil, err
		}
		err = errors.Join(b.Create(), b.Check())
		return func() error { return call(b) }, err
	}
}

func (b *bridged) check(news *structpb.Struct) (*structpb.Struct, error) {
	response, err := b.plugin.Check(b.ctx, &pulumirpc.CheckRequest{
		Urn: b.urn, Type: b.token, Name: "subject", Olds: b.oldInputs, News: news, RandomSeed: make([]byte, 32),
	})
	if failures := response.GetFailures(); len(failures) > 0 {
		err = fmt.Errorf("the inputs were rejected: %v", failures)
	}
	return response.GetInputs(), err
}

func (b *bridged) Check() (err error) {
	b.newInputs, err = b.check(b.news)
	return err
}

func (b *bridged) Diff() error {
	response, err := b.plugin.Diff(b.ctx, &pulumirpc.DiffRequest{
		Id: b.created.GetId(), Urn: b.urn, Type: b.token, Name: "subject",
		Olds: b.created.GetProperties(), OldInputs: b.oldInputs, News: b.newInputs,
	})
	want := pulumirpc.DiffResponse_DIFF_NONE
	if b.changed {
		want = pulumirpc.DiffResponse_DIFF_SOME
	}
	if err == nil && response.GetChanges() != want {
		err = fmt.Errorf("got %v, not %v, for %v", response.GetChanges(), want, response.GetDiffs())
	}
	return err
}

func (b *bridged) CheckAndDiff() error { return errors.Join(b.Check(), b.Diff()) }

func (b *bridged) Create() (err error) {
	b.created, err = b.plugin.Create(b.ctx, &pulumirpc.CreateRequest{Urn: b.urn, Type: b.token, Name: "subject", Properties: b.oldInputs})
	if err == nil && b.created.GetId() == "" {
		err = errors.New("nothing was created")
	}
	return err
}

func (b *bridged) Update() error {
	response, err := b.plugin.Update(b.ctx, &pulumirpc.UpdateRequest{
		Id: b.created.GetId(), Urn: b.urn, Type: b.token, Name: "subject",
		Olds: b.created.GetProperties(), OldInputs: b.oldInputs, News: b.newInputs,
	})
	if err == nil && proto.Equal(response.GetProperties().GetFields()["rules"], b.created.GetProperties().GetFields()["rules"]) {
		err = errors.New("nothing was updated")
	}
	return err
}

func (b *bridged) read() (*pulumirpc.ReadResponse, error) {
	response, err := b.plugin.Read(b.ctx, &pulumirpc.ReadRequest{
		Id: b.created.GetId(), Urn: b.urn, Type: b.token, Name: "subject", Properties: b.created.GetProperties(), Inputs: b.oldInputs,
	})
	if err == nil && response.GetId() == "" {
		err = errors.New("the resource was not found")
	}
	return response, err
}

func (b *bridged) Read() error {
	_, err := b.read()
	return err
}

func (b *bridged) ReadDrift() error {
	response, err := b.read()
	if err == nil && proto.Equal(response.GetInputs(), b.oldInputs) {
		err = errors.New("the drift did not reach the inputs")
	}
	return err
}
