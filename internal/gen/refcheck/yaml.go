package refcheck

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"maps"
	"strconv"
	"unicode/utf8"

	"gopkg.in/yaml.v3"
)

// maxAliasedValues is how many values aliases may add to a file, beyond one for each of its bytes.
const maxAliasedValues = 1_000_000

type yamlParser struct {
	*source
	*document
	budget int
	// cursor is the place that offsetOf found last, which saves going over a long line again.
	cursor struct{ line, column, offset int }
}

func parseYAML(s *source, d *document) error {
	decoder := yaml.NewDecoder(bytes.NewReader(s.text))
	p := yamlParser{source: s, document: d, budget: len(s.text) + maxAliasedValues}
	for seen := false; ; {
		var top yaml.Node
		err := decoder.Decode(&top)
		switch {
		case errors.Is(err, io.EOF):
			return nil
		case err != nil:
			return p.withLine(err)
		case len(top.Content) == 0 || formOf(top.Content[0]) == nullForm:
			continue
		case seen:
			return fmt.Errorf("line %d: a second YAML document starts here, but a schema is one", top.Line)
		}
		seen = true
		if err := p.value(position{role: schemaRole}, top.Content[0], nil); err != nil {
			return err
		}
	}
}

// withLine quotes the line that a syntax error names, which shows up a tab or a no-break space.
func (p *yamlParser) withLine(err error) error {
	var line int
	if _, scanErr := fmt.Sscanf(err.Error(), "yaml: line %d:", &line); scanErr != nil || line < 1 || line >= len(p.lineStarts) {
		return err
	}
	text := bytes.TrimRight(p.text[p.lineStarts[line-1]:p.lineStarts[line]], "\r\n")
	return fmt.Errorf("%w; the line reads %.80q", err, text)
}

func formOf(node *yaml.Node) form {
	switch {
	case node.Kind == yaml.MappingNode:
		return mapForm
	case node.Kind == yaml.SequenceNode:
		return listForm
	case node.Tag == "!!null":
		return nullForm
	}
	return scalarForm
}

// value reads a node. When that is a map being merged into another, taken holds the keys that are already settled.
func (p *yamlParser) value(at position, node *yaml.Node, taken map[string]bool) error {
	if at.role == ignored {
		return nil
	}
	if node.Alias != nil {
		node = node.Alias
	}
	if p.budget -= 1 + len(node.Content)/2; p.budget < 0 {
		return fmt.Errorf("line %d: aliases expand the file by more than the limit of %d values", node.Line, maxAliasedValues)
	}
	found := formOf(node)
	if err := at.admit(found); err != nil {
		return fmt.Errorf("line %d: %w", node.Line, err)
	}
	switch found {
	case nullForm:
		p.scalar(at, "", p.offsetOf(node))
	case scalarForm:
		p.scalar(at, node.Value, p.offsetOf(node))
	case listForm:
		for i, element := range node.Content {
			if err := p.value(p.enter(at, strconv.Itoa(i)), element, nil); err != nil {
				return err
			}
		}
	case mapForm:
		return p.entries(at, node, taken)
	}
	return nil
}

// entries reads a map's own keys, and then those that "<<" merges into it.
func (p *yamlParser) entries(at position, node *yaml.Node, taken map[string]bool) error {
	own := map[string]bool{}
	var merged []*yaml.Node
	for i := 0; i+1 < len(node.Content); i += 2 {
		key, value := node.Content[i], node.Content[i+1]
		if key.Alias != nil {
			key = key.Alias
		}
		switch {
		case key.Tag == "!!merge" && value.Kind == yaml.SequenceNode:
			merged = append(merged, value.Content...)
		case key.Tag == "!!merge":
			merged = append(merged, value)
		case own[key.Value]:
			return fmt.Errorf("line %d: the key %q appears twice", key.Line, key.Value)
		case !taken[key.Value]:
			own[key.Value] = true
			if err := p.value(p.enter(at, key.Value), value, nil); err != nil {
				return err
			}
		}
	}
	if taken == nil {
		taken = own
	}
	maps.Copy(taken, own)
	at.depth++
	for _, other := range merged {
		if err := p.value(at, other, taken); err != nil {
			return err
		}
	}
	return nil
}

// offsetOf turns a node's line and column, which counts characters, into a byte offset.
func (p *yamlParser) offsetOf(node *yaml.Node) int {
	c := &p.cursor
	if c.line != node.Line || c.column > node.Column {
		c.line, c.column, c.offset = node.Line, 1, p.lineStarts[min(node.Line, len(p.lineStarts))-1]
	}
	for ; c.column < node.Column; c.column++ {
		_, size := utf8.DecodeRune(p.text[c.offset:])
		c.offset += size
	}
	return c.offset
}
