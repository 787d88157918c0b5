package attrpath_test

import (
	"fmt"
	"log"

	"github.com/zclconf/go-cty/cty"
	ctyjson "github.com/zclconf/go-cty/cty/json"

	"github.com/trestle-iac/trestle/pkg/tfshim"
	"github.com/trestle-iac/trestle/unstable/attrpath"
)

var firewall = &tfshim.Field{Kind: tfshim.Object, Fields: map[string]*tfshim.Field{
	"tags": {Kind: tfshim.Map, Elem: &tfshim.Field{Kind: tfshim.String}},
	"rule": {Kind: tfshim.List, Form: tfshim.Block, Elem: &tfshim.Field{
		Kind: tfshim.Object, Fields: map[string]*tfshim.Field{"port": {Kind: tfshim.Number}},
	}},
}}

func ExampleSet() {
	rule := cty.GetAttrPath("rule")
	v, err := attrpath.Set(firewall, cty.NullVal(firewall.Type()), rule.IndexInt(0).GetAttr("port"), cty.NumberIntVal(443))
	if err != nil {
		log.Fatal(err)
	}
	text, err := ctyjson.Marshal(v, firewall.Type())
	fmt.Println(string(text), err)

	_, err = attrpath.Set(firewall, v, rule.IndexInt(2).GetAttr("port"), cty.NumberIntVal(80))
	fmt.Println(err)
	_, err = attrpath.Set(firewall, v, rule.IndexInt(0).GetAttr("port"), cty.StringVal("https"))
	fmt.Println(err)
	// Output:
	// {"rule":[{"port":443}],"tags":null} <nil>
	// rule[2]: the index is past the end; the next element is 1
	// rule[0].port: the schema has a number, but the value is a string
}

func ExampleGet() {
	v := cty.ObjectVal(map[string]cty.Value{
		"tags": cty.MapVal(map[string]cty.Value{"app.io/name": cty.StringVal("web")}),
	})
	for _, text := range []string{`tags["app.io/name"]`, "tags.owner"} {
		path, err := attrpath.Parse(firewall, text)
		if err != nil {
			log.Fatal(err)
		}
		if found, err := attrpath.Get(firewall, v, path); err != nil {
			fmt.Println(err)
		} else {
			fmt.Println(found.AsString())
		}
	}
	// Output:
	// web
	// tags["owner"]: no such element
}
