package export

import (
	"iter"
	"slices"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"github.com/zclconf/go-cty/cty"

	"github.com/trestle-iac/trestle/internal/migrate/tfstate"
	"github.com/trestle-iac/trestle/internal/pulumi/marshal"
	"github.com/trestle-iac/trestle/internal/pulumi/secrets"
	"github.com/trestle-iac/trestle/internal/shape"
	"github.com/trestle-iac/trestle/internal/terraform/values"
	"github.com/trestle-iac/trestle/pkg/tfshim"
)

func (o *object) config() cty.Value { return configOf(o.shape.Root, o.inputs) }

// configOf returns the Terraform config that stored inputs stand for. Its secrets are marked, but not the whole of it.
func configOf(root *shape.Shape, inputs resource.PropertyMap) cty.Value {
	given := resource.NewProperty(inputs)
	config, _ := marshal.ToTerraform(root, given, marshal.Lenient, marshal.NewAssets()) // Check has accepted them
	return secrets.MarkValue(root, given, config, tfstate.Sensitive)
}

// isBlock reports whether a field is written as nested blocks. SDKv2's lists of objects may be, even as attributes, but
// their other form is always right.
func isBlock(s *shape.Shape) bool {
	return (s.Form == tfshim.Block || s.Form == tfshim.GroupBlock) && s.Kind != tfshim.Dynamic
}

func blockShape(s *shape.Shape) *shape.Shape {
	if s.Elem != nil {
		return s.Elem
	}
	return s
}

// nestedBlocks yields the blocks of a field, each with its key. A block cannot be sensitive, so a mark on it goes to its
// members.
func nestedBlocks(s *shape.Shape, marked cty.Value) iter.Seq2[cty.Value, cty.Value] {
	return func(yield func(key, block cty.Value) bool) {
		if !isBlock(s) || marked.IsNull() {
			return
		}
		v, outer := marked.Unmark()
		if s.Kind == tfshim.Object {
			v = cty.TupleVal([]cty.Value{v})
		}
		for key, element := range v.Elements() {
			block, inner := element.Unmark()
			if !block.IsNull() && !yield(key, values.Record(blockShape(s), func(i int) cty.Value {
				return values.Member(blockShape(s), block, i).WithMarks(outer, inner)
			})) {
				return
			}
		}
	}
}

// sensitivePaths returns the paths in a state that the schema or the config makes sensitive. Terraform has no path into
// a set, so one with a sensitive part is sensitive as a whole.
func sensitivePaths(s *shape.Shape, stored, config cty.Value, at cty.Path) (paths []tfstate.Path) {
	for i, member := range s.Members {
		path, v, written := slices.Clip(at.GetAttr(member.TerraformName)), values.Member(s, stored, i), cty.NullVal(member.Type)
		if !config.IsNull() {
			written = values.Member(s, config, i)
		}
		if member.Sensitive || !isBlock(member) && !written.IsNull() && written.ContainsMarked() {
			paths = append(paths, tfstate.Path(path))
			continue
		}
		if v.IsNull() || member.Form == tfshim.Attribute || blockShape(member).Kind != tfshim.Object {
			continue
		}
		var blocks []cty.Value
		for _, block := range nestedBlocks(member, written) {
			blocks = append(blocks, block)
		}
		next := func() (block cty.Value) {
			if block = cty.NullVal(blockShape(member).Type); len(blocks) > 0 {
				block, blocks = blocks[0], blocks[1:]
			}
			return block
		}
		if member.Kind == tfshim.Object {
			paths = append(paths, sensitivePaths(member, v, next(), path)...)
			continue
		}
		for key, element := range v.Elements() {
			if element.IsNull() {
				continue
			}
			below := sensitivePaths(member.Elem, element, next(), path.Index(key))
			if member.Kind == tfshim.Set && len(below) > 0 {
				paths = append(paths, tfstate.Path(path))
				break
			}
			paths = append(paths, below...)
		}
	}
	return paths
}
