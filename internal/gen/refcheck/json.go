package refcheck

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"strconv"
)

// jsonParser streams a schema, and keeps only its tokens and references.
type jsonParser struct {
	*source
	*document
	decoder *json.Decoder
	skipped json.RawMessage
}

func parseJSON(s *source, d *document) error {
	// Only a whole-text parse gives a syntax error's true offset, and notices text after the end.
	if !json.Valid(s.text) {
		err := json.Unmarshal(s.text, new(json.RawMessage))
		if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
			return fmt.Errorf("line %d: invalid JSON: %w", s.line(max(int(syntax.Offset)-1, 0)), err)
		}
		return err
	}
	p := jsonParser{source: s, document: d, decoder: json.NewDecoder(bytes.NewReader(s.text))}
	p.decoder.UseNumber()
	return p.value(position{role: schemaRole})
}

func (p *jsonParser) value(at position) error {
	if at.role == ignored {
		return p.decoder.Decode(&p.skipped)
	}
	start := len(p.text) - len(bytes.TrimLeft(p.text[p.decoder.InputOffset():], " \t\r\n:,"))
	token, err := p.decoder.Token()
	if err != nil {
		return err
	}
	found := scalarForm
	switch token {
	case nil:
		found, token = nullForm, ""
	case json.Delim('['):
		found = listForm
	case json.Delim('{'):
		found = mapForm
	}
	if err := at.admit(found); err != nil {
		return fmt.Errorf("line %d: %w", p.line(start), err)
	}
	if found <= scalarForm {
		p.scalar(at, fmt.Sprint(token), start)
		return nil
	}
	for i := 0; p.decoder.More(); i++ {
		key := strconv.Itoa(i)
		if found == mapForm {
			if token, err = p.decoder.Token(); err != nil {
				return err
			}
			key, _ = token.(string)
		}
		if err := p.value(p.enter(at, key)); err != nil {
			return err
		}
	}
	_, err = p.decoder.Token()
	return err
}
