package metadata

import (
	"encoding/json"
	"fmt"
	"maps"

	"github.com/trestle-iac/trestle/internal/textfile"
)

// Traversal lists the fields on which a walk over every schema had an effect, by Terraform name. A path is dotted,
// with "$" for the elements of a collection. The file holds each traversal under a key that its author chooses.
type Traversal struct {
	Resources   map[string][]string `json:"resources,omitempty"`
	DataSources map[string][]string `json:"dataSources,omitempty"`
}

// RecordedTraversal returns the traversal that the file holds under a key, or nil.
func RecordedTraversal(holder Holder, key string) (recorded *Traversal, err error) {
	var outer map[string]json.RawMessage
	if file := holder.held(); file.history != nil {
		outer = file.history.outer
	} else if outer, err = topLevel(file.contents); err != nil {
		return nil, err
	}
	if err := decode(outer[key], &recorded); err != nil {
		return nil, fmt.Errorf("%q in %s is damaged; run tfgen to write it again: %w", key, FileName, err)
	}
	return recorded, nil
}

// RecordTraversal keeps a traversal for WithTraversals to write.
func RecordTraversal(holder Holder, key string, traversal Traversal) error {
	file := holder.held()
	if _, taken := file.traversals[key]; taken || key == historyKey {
		return fmt.Errorf("the key %q of %s is taken; give each traversal an ID of its own", key, FileName)
	}
	if file.traversals == nil {
		file.traversals = map[string]json.RawMessage{}
	}
	encoded, err := json.Marshal(traversal)
	file.traversals[key] = encoded
	return err
}

// WithTraversals adds the recorded traversals to the file's new contents. Nil contents stand for an unchanged file.
func WithTraversals(holder Holder, contents []byte) ([]byte, error) {
	file := holder.held()
	if len(file.traversals) == 0 {
		return contents, nil
	}
	if contents == nil {
		contents = file.contents
	}
	outer, err := topLevel(contents)
	if err != nil {
		return nil, err
	}
	merged := map[string]json.RawMessage{}
	maps.Copy(merged, outer)
	maps.Copy(merged, file.traversals)
	return json.MarshalIndent(merged, "", "    ")
}

func topLevel(contents []byte) (outer map[string]json.RawMessage, err error) {
	text, err := textfile.Decode(contents)
	if err == nil {
		err = decode(text, &outer)
	}
	if err != nil {
		return nil, fmt.Errorf("%s is damaged; restore it from version control: %w", FileName, err)
	}
	return outer, nil
}
