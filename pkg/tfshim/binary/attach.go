package binary

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"math"
	"net"
	"os"
	"slices"
	"strings"

	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials/insecure"

	"github.com/trestle-iac/trestle/internal/adapter/pluginwire"
)

const attachVariable = "TF_REATTACH_PROVIDERS"

// attachment is what a provider that was started with -debug prints of itself.
type attachment struct {
	ProtocolVersion pluginwire.Protocol
	Addr            struct{ Network, String string }
}

// Attach connects to a provider that is already running, as under a debugger, if TF_REATTACH_PROVIDERS names it.
// The source is [[host/]namespace/]type, and matches a name that ends alike. The schemas are never cached, and Close
// leaves the process running.
func Attach(source string) (p Provider, found bool, err error) {
	var attachments map[string]attachment
	if err := json.Unmarshal([]byte(cmp.Or(os.Getenv(attachVariable), "{}")), &attachments); err != nil {
		return nil, false, fmt.Errorf("%s is not the JSON that a provider prints in debug mode: %w", attachVariable, err)
	}
	names := slices.DeleteFunc(slices.Sorted(maps.Keys(attachments)), func(name string) bool { return !endAlike(name, source) })
	if len(names) == 0 {
		return nil, false, nil
	} else if len(names) > 1 {
		return nil, false, fmt.Errorf("%s names several providers that may be %s: %q", attachVariable, source, names)
	}
	attached := &provider{start: func() (*child, error) { return attachments[names[0]].connect(names[0]) }}
	schemas, err := attached.askSchemas()
	if err == nil {
		attached.Catalog, err = pluginwire.NewCatalog(schemas)
	}
	if err != nil {
		return nil, false, fmt.Errorf("attaching to the provider in %s: %w", attachVariable, err)
	}
	return attached, true, nil
}

// endAlike compares the parts that two sources both have. The two public registries count as one, because a provider
// prints Terraform's wherever it came from.
func endAlike(a, b string) bool {
	split := func(source string) []string {
		return strings.Split(strings.Replace(strings.ToLower(source), "registry.opentofu.org/", "registry.terraform.io/", 1), "/")
	}
	first, second := split(a), split(b)
	shared := min(len(first), len(second))
	return slices.Equal(first[len(first)-shared:], second[len(second)-shared:])
}

func (a attachment) connect(name string) (*child, error) {
	dial := func(ctx context.Context, _ string) (net.Conn, error) {
		return new(net.Dialer).DialContext(ctx, a.Addr.Network, a.Addr.String)
	}
	conn, err := grpc.NewClient("passthrough:provider", grpc.WithContextDialer(dial),
		grpc.WithTransportCredentials(insecure.NewCredentials()),
		grpc.WithDefaultCallOptions(grpc.MaxCallRecvMsgSize(math.MaxInt32)))
	// Providers that predate protocol 6 print no version.
	return &child{path: name, conn: conn, protocol: cmp.Or(a.ProtocolVersion, 5)}, err
}
