package jsonpatch

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"math/big"
	"slices"

	"github.com/trestle-iac/trestle/internal/terraform/values"
	"github.com/trestle-iac/trestle/internal/textfile"
)

type (
	// value is what encoding/json decodes: nil, bool, string, json.Number, []value or object.
	value  = any
	object = map[string]value
)

func decodeObject(data []byte) (object, error) {
	data, err := textfile.Decode(data)
	if err != nil {
		return nil, errors.New("not valid UTF-8")
	}
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.UseNumber()
	var v value
	// The decoder's messages quote the text, which may be secret.
	err = decoder.Decode(&v)
	if syntax := (*json.SyntaxError)(nil); errors.As(err, &syntax) {
		return nil, fmt.Errorf("not valid JSON at byte %d", syntax.Offset)
	} else if err != nil {
		return nil, errors.New("the JSON ends too soon")
	}
	if _, err := decoder.Token(); !errors.Is(err, io.EOF) {
		return nil, errors.New("text follows the JSON value")
	}
	members, ok := v.(object)
	switch {
	case !ok:
		return nil, errors.New("not a JSON object")
	case deeperThan(v, values.MaxDepth):
		return nil, fmt.Errorf("nested past the limit of %d levels", values.MaxDepth)
	}
	return members, nil
}

func deeperThan(v value, limit int) bool {
	children, _ := v.([]value)
	if members, ok := v.(object); ok {
		children = slices.Collect(maps.Values(members))
	}
	return limit < 0 || slices.ContainsFunc(children, func(child value) bool { return deeperThan(child, limit-1) })
}

func equal(a, b value) bool {
	switch a := a.(type) {
	case object:
		b, ok := b.(object)
		return ok && maps.EqualFunc(a, b, equal)
	case []value:
		b, ok := b.([]value)
		return ok && slices.EqualFunc(a, b, equal)
	case json.Number:
		b, ok := b.(json.Number)
		return ok && (a == b || sameNumber(a.String(), b.String()))
	}
	return a == b
}

// sameNumber tells 1.0 from 1 no more than JSON does. When in doubt it says no, which costs one needless operation.
func sameNumber(a, b string) bool {
	const maxDigits, precision = 100, 512
	if max(len(a), len(b)) > maxDigits {
		return false
	}
	x, _, errX := big.ParseFloat(a, 10, precision, big.ToNearestEven)
	y, _, errY := big.ParseFloat(b, 10, precision, big.ToNearestEven)
	return errX == nil && errY == nil && !x.IsInf() && x.Cmp(y) == 0
}
