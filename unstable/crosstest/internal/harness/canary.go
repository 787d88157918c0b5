package harness

import (
	"encoding/base64"
	"encoding/json"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// canary is a value that can be told wherever it turns up. It takes the place of one of the generator's literals,
// which are too short for that.
type canary struct {
	// literal is the HCL that it replaces. It is empty for a setting of the provider.
	literal string
	text    string
	// mark is in every line of the text, and nowhere else in a case.
	mark string
}

var (
	nameCanary    = canary{`"a"`, "hush-name-1", "hush-name"}
	settingCanary = canary{"", "hush/setting+9", "setting+9"}
	labelCanary   = canary{"", "hushlabel", "hushlabel"}

	canaries = []canary{
		nameCanary, settingCanary, labelCanary,
		{`"b"`, "-----BEGIN HUSHPEM-----\nHUSHPEMq7Zx/+AQ\n-----END HUSHPEM-----\n", "hushpem"},
		{`"z"`, ` hushquote "it's" <a&b> \ é`, "hushquote"},
		{`"default"`, "hushlines\r\n" + strings.Repeat("hushlines0", 120) + "\r\n", "hushlines"},
		{`"service_name"`, "hushkey", "hushkey"},
		{`"a.b/c"`, `hushpath."x"/y`, "hushpath"},
		{`"Name"`, "HushTag", "hushtag"},
		{"7", "73519", "73519"},
		{"10", "86753090", "86753090"},
		{"123.456", "4711.25", "4711.25"},
	}
)

// literalPattern matches a string or a number of HCL.
var literalPattern = regexp.MustCompile(`"(?:[^"\\]|\\.)*"|[\w.-]+`)

// withCanaries returns a case whose configurations hold canaries.
func withCanaries(c Case) Case {
	replace := func(hcl string) string {
		return literalPattern.ReplaceAllStringFunc(hcl, func(literal string) string {
			for _, k := range canaries {
				switch {
				case literal == k.literal && literal[0] != '"':
					return k.text
				case literal == k.literal || literal == `"`+k.literal+`"` && k.literal != "": // or a number that became a string
					return strconv.Quote(k.text)
				}
			}
			return literal
		})
	}
	c.Steps = slices.Clone(c.Steps)
	for i := range c.Steps {
		step := &c.Steps[i]
		step.Config, step.IgnoreChanges = replace(step.Config), slices.Clone(step.IgnoreChanges)
		for j, entry := range step.IgnoreChanges {
			step.IgnoreChanges[j] = replace(entry)
		}
	}
	return c
}

// forms lists some of the ways in which a provider may copy or quote the canary.
func (k canary) forms() []string {
	once, _ := json.Marshal(k.text)
	twice, _ := json.Marshal(string(once))
	return []string{
		k.text, strings.TrimSpace(k.text), strconv.Quote(k.text), string(once), string(twice),
		url.QueryEscape(k.text), base64.StdEncoding.EncodeToString([]byte(k.text)),
	}
}

// isIn reports whether a text shows the canary, or a line of it.
func (k canary) isIn(text string) bool {
	return strings.Contains(strings.ToLower(text), k.mark) ||
		slices.ContainsFunc(k.forms(), func(form string) bool { return strings.Contains(text, form) })
}
