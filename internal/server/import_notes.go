package server

import (
	"fmt"
	"strings"
	"sync"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"

	"github.com/trestle-iac/trestle/internal/pulumi/inputs"
	"github.com/trestle-iac/trestle/internal/pulumi/marshal"
	"github.com/trestle-iac/trestle/internal/shape"
)

// importNotes holds what a user must know of imported inputs, from the Read that chose them to the Check of them that
// `pulumi import` makes next. Read cannot say it, since it may be serving a look-up, whose inputs no one sees.
type importNotes struct {
	byURN sync.Map // of resource.URN to inputs.Description
}

func (n *importNotes) keep(urn resource.URN, description inputs.Description) {
	if len(description.Unread)+len(description.Deprecated)+len(description.Changing) > 0 {
		n.byURN.Store(urn, description)
	}
}

// tellOfImport gives the notes on an import, if these are the inputs that it chose and not a program's own.
func (o *operation) tellOfImport(news resource.PropertyMap) {
	kept, _ := o.server.importNotes.byURN.LoadAndDelete(o.urn)
	description, imported := kept.(inputs.Description)
	if !imported || !marshal.PlainMap(news).DeepEquals(description.Inputs) {
		return
	}
	if len(description.Unread) > 0 {
		o.warnf("the provider cannot read %s back, so the generated code is not complete. "+
			"Add what is missing before the next update, which will send it to the provider.", listOf(description.Unread, shape.PathText))
	}
	name := func(key resource.PropertyKey) string { return string(key) }
	if len(description.Deprecated) > 0 {
		o.warnf("the generated code leaves out what the provider has deprecated: %s. The object keeps those settings, "+
			"but one that is created from this code may not have them.", listOf(description.Deprecated, name))
	}
	if len(description.Changing) > 0 {
		o.warnf("the provider plans to change %s, even with the generated code. Preview before the next update.", listOf(description.Changing, name))
	}
}

// listOf names the first few items.
func listOf[Item any](items []Item, name func(Item) string) string {
	const most = 20
	var names []string
	for _, item := range items[:min(len(items), most)] {
		names = append(names, name(item))
	}
	if len(items) > most {
		names = append(names, fmt.Sprintf("and %d more", len(items)-most))
	}
	return strings.Join(names, ", ")
}
