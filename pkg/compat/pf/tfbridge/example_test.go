package tfbridge_test

import (
	"context"
	"fmt"

	pf "github.com/trestle-iac/trestle/pkg/compat/pf/tfbridge"
	"github.com/trestle-iac/trestle/pkg/compat/sdkv2"
	"github.com/trestle-iac/trestle/pkg/tfshim"
	"github.com/trestle-iac/trestle/testprovider/frameworkprovider"
	"github.com/trestle-iac/trestle/testprovider/sdkprovider"
)

func ExampleMuxShimWithDisjointgPF() {
	both := pf.MuxShimWithDisjointgPF(context.Background(), sdkv2.NewProvider(sdkprovider.New()), frameworkprovider.New())
	fmt.Println(both.Names(tfshim.Resources))
	// Output: [testprovider_distribution testprovider_variable testprovider_worker] <nil>
}
