//go:build linux

package bench

import (
	"fmt"

	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"
)

// ignoringHalf is a Diff of a map whose every value has changed, with every other key in ignoreChanges.
var ignoringHalf = growth{name: "ignore-half", olds: original, news: everywhere("other"), call: (*bridged).DiffIgnoringHalf}

func (b *bridged) DiffIgnoringHalf() error {
	size := len(b.newInputs.GetFields()["tags"].GetStructValue().GetFields())
	request := &pulumirpc.DiffRequest{
		Id: b.created.GetId(), Urn: b.urn, Type: b.token, Name: "subject", Olds: b.created.GetProperties(), OldInputs: b.oldInputs, News: b.newInputs,
	}
	for i := 0; i < size; i += 2 {
		request.IgnoreChanges = append(request.IgnoreChanges, fmt.Sprintf(`tags["key-%d"]`, i))
	}
	response, err := b.plugin.Diff(b.ctx, request)
	if changed := len(response.GetDetailedDiff()); err == nil && changed != size/2 {
		err = fmt.Errorf("%d of %d keys changed, not half", changed, size)
	}
	return err
}
