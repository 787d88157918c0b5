package walk_test

import (
	"fmt"

	"github.com/trestle-iac/trestle/pkg/compat/sdkv2"
	"github.com/trestle-iac/trestle/pkg/compat/shim"
	"github.com/trestle-iac/trestle/pkg/compat/walk"
	"github.com/trestle-iac/trestle/testprovider/sdkprovider"
)

func ExampleVisitSchemaMap() {
	distribution := shim.Of(sdkv2.NewProvider(sdkprovider.New())).ResourcesMap().Get("testprovider_distribution")
	walk.VisitSchemaMap(distribution.Schema(), func(path walk.SchemaPath, field shim.Schema) {
		if field.HasDefault() {
			fmt.Println(path.MustEncodeSchemaPath(), field.Default())
		}
	})
	// Output:
	// cache_rule.$.ttl 3600
	// enabled true
	// origin.$.port 443
}
