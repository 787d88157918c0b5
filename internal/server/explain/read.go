package explain

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strconv"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"github.com/pulumi/pulumi/sdk/v3/go/common/resource/plugin"
	"github.com/pulumi/pulumi/sdk/v3/go/common/resource/sig"
	"google.golang.org/protobuf/types/known/structpb"

	"github.com/trestle-iac/trestle/internal/textfile"
)

const maxFileSize = 64 << 20

// readInputs reads a JSON object of Pulumi inputs, with secrets, unknowns and assets in the form they have on the
// wire. A secret may also be in the form that "pulumi stack export --show-secrets" writes.
func readInputs(path string) (resource.PropertyMap, error) {
	text, err := textfile.Read(path, maxFileSize)
	if err != nil {
		return nil, err
	}
	parsed, err := parse(text)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	object, isObject := parsed.(map[string]any)
	if !isObject {
		return nil, fmt.Errorf("%s: expected a JSON object of inputs", path)
	}
	onWire, err := structpb.NewStruct(object)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return plugin.UnmarshalProperties(onWire, plugin.MarshalOptions{KeepSecrets: true, KeepUnknowns: true})
}

func parse(text []byte) (any, error) {
	decoder := json.NewDecoder(bytes.NewReader(text))
	decoder.UseNumber()
	var parsed any
	err := decoder.Decode(&parsed)
	var syntax *json.SyntaxError
	switch {
	case errors.As(err, &syntax):
		return nil, fmt.Errorf("line %d is not valid JSON: %w", 1+bytes.Count(text[:syntax.Offset], []byte("\n")), err)
	case errors.Is(err, io.EOF):
		return nil, errors.New("the file is empty")
	case err != nil:
		return nil, fmt.Errorf("not valid JSON: %w", err)
	case len(bytes.TrimSpace(text[decoder.InputOffset():])) > 0:
		return nil, errors.New("there is more text after the JSON value")
	}
	return wireForm(parsed)
}

func wireForm(v any) (_ any, err error) {
	switch v := v.(type) {
	case json.Number:
		// A number that float64 would round stays text, which is read exactly.
		if number, err := v.Float64(); err == nil && (-1<<53 < number && number < 1<<53 || strconv.FormatFloat(number, 'f', 0, 64) == v.String()) {
			return number, nil
		}
		return v.String(), nil
	case []any:
		for i := 0; i < len(v) && err == nil; i++ {
			v[i], err = wireForm(v[i])
		}
	case map[string]any:
		if v["ciphertext"] != nil && v[sig.Key] == sig.Secret {
			return nil, errors.New("a secret is encrypted; export the stack with --show-secrets")
		}
		if plaintext, exported := v["plaintext"].(string); exported && v[sig.Key] == sig.Secret {
			value, err := parse([]byte(plaintext))
			if err != nil {
				return nil, errors.New("the plaintext of a secret is not valid JSON")
			}
			return map[string]any{sig.Key: sig.Secret, "value": value}, nil
		}
		for key, member := range v {
			if v[key], err = wireForm(member); err != nil {
				return nil, err
			}
		}
	}
	return v, err
}
