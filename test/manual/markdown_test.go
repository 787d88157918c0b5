package manual

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"
	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	"github.com/yuin/goldmark/text"
)

// root is the checkout, from this folder.
const root = "../.."

// nodesOf parses a page, whose path is given from the root. It returns the nodes of one type in order, and the source.
func nodesOf[Node ast.Node](t *testing.T, page string) (nodes []Node, source []byte) {
	t.Helper()
	source, err := os.ReadFile(filepath.Join(root, page))
	require.NoError(t, err)
	document := goldmark.New(goldmark.WithExtensions(extension.Table)).Parser().Parse(text.NewReader(source))
	require.NoError(t, ast.Walk(document, func(node ast.Node, entering bool) (ast.WalkStatus, error) {
		if wanted, ok := node.(Node); ok && entering {
			nodes = append(nodes, wanted)
		}
		return ast.WalkContinue, nil
	}))
	return nodes, source
}
