package tfshim_test

import (
	"fmt"

	"github.com/hashicorp/hcl/v2/ext/typeexpr"

	"github.com/trestle-iac/trestle/pkg/tfshim"
)

func ExampleField_Type() {
	rules := &tfshim.Field{Kind: tfshim.Set, Form: tfshim.Block, Elem: &tfshim.Field{
		Kind:   tfshim.Object,
		Fields: map[string]*tfshim.Field{"port": {Kind: tfshim.Number, Required: true}},
	}}
	fmt.Println(typeexpr.TypeString(rules.Type()))
	// Output: set(object({port=number}))
}
