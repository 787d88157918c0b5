package tfconfig

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	hcljson "github.com/hashicorp/hcl/v2/json"

	"github.com/trestle-iac/trestle/internal/textfile"
)

// The limits of a configuration.
const (
	MaxFileBytes = 16 << 20
	// MaxDepth bounds the nesting in a file, and the length of a chain of variables, locals and outputs.
	MaxDepth = 200
)

// moduleFiles lists a folder's configuration files in the order in which they apply, which has overrides last.
func moduleFiles(dir string) ([]string, error) {
	entries, err := os.ReadDir(dir)
	if err != nil {
		return nil, err
	}
	present := map[string]bool{}
	for _, entry := range entries {
		present[entry.Name()] = true
	}
	var ordinary, overrides []string
	for _, entry := range entries {
		native := strings.TrimSuffix(entry.Name(), ".json")
		stem := strings.TrimSuffix(native, filepath.Ext(native))
		switch extension := filepath.Ext(native); {
		case entry.IsDir() || strings.HasPrefix(native, ".") || extension != ".tf" && extension != ".tofu":
		case extension == ".tf" && present[stem+".tofu"+strings.TrimPrefix(entry.Name(), native)]:
		case isOverride(entry.Name()):
			overrides = append(overrides, filepath.Join(dir, entry.Name()))
		default:
			ordinary = append(ordinary, filepath.Join(dir, entry.Name()))
		}
	}
	return slices.Concat(ordinary, overrides), nil
}

func isOverride(path string) bool {
	native := strings.TrimSuffix(filepath.Base(path), ".json")
	return strings.HasSuffix("_"+strings.TrimSuffix(native, filepath.Ext(native)), "_override")
}

// parseFile reads a file of either syntax.
func parseFile(path string) (hcl.Body, error) {
	text, err := textfile.Read(path, MaxFileBytes)
	if err != nil {
		return nil, err
	}
	// HCL does not take these for line ends, so the first comment would hide all that follows it.
	if bytes.ContainsRune(text, '\r') && !bytes.ContainsRune(text, '\n') && !strings.HasSuffix(path, ".json") {
		return nil, fmt.Errorf("%s has lines that end in a carriage return alone; save it with Unix or Windows line ends", path)
	}
	var file *hcl.File
	var diagnostics hcl.Diagnostics
	switch isJSON := strings.HasSuffix(path, ".json"); {
	case isJSON && textfile.JSONDepth(text) > MaxDepth, !isJSON && isTooDeep(text):
		return nil, fmt.Errorf("%s is nested more than %d levels deep", path, MaxDepth)
	case isJSON:
		file, diagnostics = hcljson.Parse(text, path)
	default:
		file, diagnostics = hclsyntax.ParseConfig(text, path, hcl.InitialPos)
	}
	if diagnostics.HasErrors() {
		return nil, firstError(diagnostics)
	}
	return file.Body, nil
}

// isTooDeep reports whether HCL's parser, which has no limit of its own, would go more than MaxDepth levels down.
func isTooDeep(text []byte) bool {
	tokens, _ := hclsyntax.LexConfig(text, "", hcl.InitialPos) // the parser reports what is not valid
	// Each operator can add a level until its expression ends. outer holds the depth at each open bracket.
	var outer []int
	depth, unary := 0, 0
	for _, token := range tokens {
		switch token.Type {
		case hclsyntax.TokenBang, hclsyntax.TokenMinus:
			unary++
		case hclsyntax.TokenOBrace, hclsyntax.TokenOBrack, hclsyntax.TokenOParen, hclsyntax.TokenTemplateInterp, hclsyntax.TokenTemplateControl:
			outer = append(outer, depth)
			depth++
		case hclsyntax.TokenCBrace, hclsyntax.TokenCBrack, hclsyntax.TokenCParen, hclsyntax.TokenTemplateSeqEnd:
			if len(outer) > 0 {
				depth, outer = outer[len(outer)-1], outer[:len(outer)-1]
			}
		case hclsyntax.TokenQuestion:
			depth++
		case hclsyntax.TokenComma, hclsyntax.TokenEqual:
			if depth = 0; len(outer) > 0 {
				depth = outer[len(outer)-1] + 1
			}
		}
		if token.Type != hclsyntax.TokenBang && token.Type != hclsyntax.TokenMinus && token.Type != hclsyntax.TokenNewline {
			unary = 0
		}
		if depth+unary > MaxDepth {
			return true
		}
	}
	return false
}

// firstError returns the first error among diagnostics, or nil.
func firstError(diagnostics hcl.Diagnostics) error {
	for _, d := range diagnostics {
		if d.Severity != hcl.DiagError {
			continue
		}
		message := strings.TrimSuffix(d.Summary+": "+d.Detail, ": ")
		if d.Subject != nil {
			return errorAt(*d.Subject, "%s", message)
		}
		return errors.New(message)
	}
	return nil
}

func errorAt(place hcl.Range, format string, args ...any) error {
	return fmt.Errorf("%s, line %d: %w", place.Filename, place.Start.Line, fmt.Errorf(format, args...))
}
