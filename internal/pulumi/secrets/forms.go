package secrets

import (
	"encoding/base64"
	"encoding/hex"
	"encoding/json"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/zclconf/go-cty/cty"
)

// formsOf returns the ways in which a provider may write a secret: trimmed or with other line ends, then quoted up to
// twice, or quoted up to once and then encoded.
func formsOf(secret string) []string {
	trimmed := strings.TrimSpace(secret)
	if trimmed == "" {
		return nil
	}
	unix := strings.ReplaceAll(trimmed, "\r\n", "\n")
	forms := distinct([]string{secret, trimmed, unix, strings.ReplaceAll(unix, "\n", "\r\n"), cty.NormalizeString(trimmed)})
	once := withEach(forms, quotings)
	return distinct(slices.Concat(withEach(once, quotings), withEach(once, encodings), caseForms(trimmed), numberForms(trimmed)))
}

// withEach returns texts together with what a function makes of each.
func withEach(texts []string, forms func(string) []string) []string {
	all := slices.Clone(texts)
	for _, text := range texts {
		all = append(all, forms(text)...)
	}
	return distinct(all)
}

func distinct(texts []string) []string {
	slices.Sort(texts)
	return slices.Compact(texts)
}

// quotings returns a text as it stands between the quotes of Go's %q, and of JSON with and without HTML's escapes.
func quotings(text string) []string {
	if !strings.ContainsFunc(text, func(r rune) bool { return r < ' ' || r > '~' || strings.ContainsRune(`"\<>&`, r) }) {
		return nil
	}
	var bare strings.Builder
	encoder := json.NewEncoder(&bare)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(text) // a string always has a JSON form
	escaped, _ := json.Marshal(text)
	forms := []string{strconv.Quote(text), string(escaped), strings.TrimSuffix(bare.String(), "\n")}
	for i, quoted := range forms {
		forms[i] = quoted[1 : len(quoted)-1]
	}
	return forms
}

// encodings returns a text as it stands in a URL, in hex, and in base64 of itself or of a longer text.
func encodings(text string) []string {
	query := url.QueryEscape(text)
	forms := []string{query, strings.ReplaceAll(query, "+", "%20"), url.PathEscape(text)}
	if len(text) >= shortestWord {
		forms = append(forms, base64.StdEncoding.EncodeToString([]byte(text)))
	}
	if len(text) < shortestPart {
		return forms
	}
	forms = append(forms, hex.EncodeToString([]byte(text)))
	// Base64 takes three bytes at a time, so a text has three forms, by how many bytes of its first group come before
	// it. Each keeps only the digits, of six bits each, that depend on nothing but the text.
	for before := range 3 {
		padded := append(make([]byte, before, before+len(text)), text...)
		first, last := (8*before+5)/6, 8*len(padded)/6
		forms = append(forms, base64.StdEncoding.EncodeToString(padded)[first:last], base64.URLEncoding.EncodeToString(padded)[first:last])
	}
	return forms
}

// caseForms returns a name in lower and in upper case, as many clouds store it.
func caseForms(text string) []string {
	const longestName = 255
	if len(text) < shortestPart || len(text) > longestName {
		return nil
	}
	return []string{strings.ToLower(text), strings.ToUpper(text)}
}

// numberForms returns a number as Go's %v and %g write a large or small float, such as 7.3519e+07.
func numberForms(text string) []string {
	number, err := strconv.ParseFloat(text, 64)
	if err != nil || strconv.FormatFloat(number, 'f', -1, 64) != text {
		return nil
	}
	return []string{strconv.FormatFloat(number, 'g', -1, 64)}
}
