package values

import (
	"math/big"
	"strconv"

	"github.com/zclconf/go-cty/cty"
)

// Equal reports whether two values are the same. Any null equals any other, and so does any unknown.
func Equal(a, b cty.Value) bool {
	if !Present(a) || !Present(b) {
		return a.IsNull() == b.IsNull() && a.IsKnown() == b.IsKnown()
	}
	t, other := a.Type(), b.Type()
	switch {
	case t == cty.String:
		return other == cty.String && a.AsString() == b.AsString()
	case t == cty.Bool:
		return other == cty.Bool && a.True() == b.True()
	case t == cty.Number:
		return other == cty.Number && NumberText(a) == NumberText(b)
	case t.IsObjectType():
		return other.IsObjectType() && equalObjects(a, b)
	case t.IsListType() != other.IsListType() || t.IsSetType() != other.IsSetType() ||
		t.IsMapType() != other.IsMapType() || t.IsTupleType() != other.IsTupleType() || a.LengthInt() != b.LengthInt():
		return false
	case t.IsMapType():
		return equalMaps(a, b)
	}
	for left, right := a.ElementIterator(), b.ElementIterator(); left.Next() && right.Next(); {
		_, leftElem := left.Element()
		_, rightElem := right.Element()
		if !Equal(leftElem, rightElem) {
			return false
		}
	}
	return true
}

// equalMaps compares maps of one length. It iterates over only one, since cty sorts the keys for each iteration.
func equalMaps(a, b cty.Value) bool {
	for it := a.ElementIterator(); it.Next(); {
		if key, elem := it.Element(); b.HasIndex(key).False() || !Equal(elem, b.Index(key)) {
			return false
		}
	}
	return true
}

func equalObjects(a, b cty.Value) bool {
	names, others := a.Type().AttributeTypes(), b.Type().AttributeTypes()
	if len(names) != len(others) {
		return false
	}
	for name := range names {
		if _, shared := others[name]; !shared || !Equal(a.GetAttr(name), b.GetAttr(name)) {
			return false
		}
	}
	return true
}

// IsZero reports whether a value is one that the SDK does not tell from null: "", 0, false or an empty collection.
func IsZero(v cty.Value) bool {
	switch {
	case !Present(v):
		return v.IsNull()
	case v.Type() == cty.String:
		return v.AsString() == ""
	case v.Type() == cty.Bool:
		return v.False()
	case v.Type() == cty.Number:
		return v.AsBigFloat().Sign() == 0
	}
	return IsEmpty(v)
}

// IsEmpty reports whether a value is null or a collection with no elements.
func IsEmpty(v cty.Value) bool {
	return v.IsNull() || v.IsKnown() && v.Type().IsCollectionType() && v.LengthInt() == 0
}

// NumberText writes a number in the fewest decimal digits that identify it, with no exponent.
func NumberText(v cty.Value) string {
	number := v.AsBigFloat()
	if whole, accuracy := number.Int64(); accuracy == big.Exact {
		return strconv.FormatInt(whole, 10)
	}
	return number.Text('f', -1)
}

// Key returns a text that two values of one type share exactly when they are Equal.
func Key(v cty.Value) string { return string(appendKey(make([]byte, 0, 64), v, true)) }

// appendKey writes a value so that the texts sort as cty sorts the elements of a set. That order sees only ten
// digits of a number, and no names in an object; an exact key has both.
func appendKey(key []byte, v cty.Value, exact bool) []byte {
	t := v.Type()
	switch {
	case !v.IsKnown():
		return append(key, '?')
	case v.IsNull():
		return append(key, '~')
	case t == cty.String:
		return strconv.AppendQuote(key, v.AsString())
	case t == cty.Bool && v.True():
		return append(key, 'T')
	case t == cty.Bool:
		return append(key, 'F')
	case t == cty.Number:
		if text := NumberText(v); exact || len(text) <= 5 || len(text) <= 10 && v.AsBigFloat().IsInt() {
			return append(key, text...)
		}
		return append(key, v.AsBigFloat().String()...)
	}
	brackets := "<>"
	if t.IsMapType() {
		brackets = "{}"
	} else if t.IsCollectionType() {
		brackets = "[]"
	}
	key = append(key, brackets[0])
	for it := v.ElementIterator(); it.Next(); {
		name, elem := it.Element()
		if t.IsMapType() || exact && t.IsObjectType() {
			key = append(strconv.AppendQuote(key, name.AsString()), ':')
		}
		key = append(appendKey(key, elem, exact), ';')
	}
	return append(key, brackets[1])
}
