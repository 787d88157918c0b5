// Package tokenname spells and takes apart tokens of the form package:module/file:Name.
package tokenname

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

// Make returns the token of a member that has a file of its own in a module.
func Make(pkg, module, name string) string {
	return pkg + ":" + module + "/" + LowerFirst(name) + ":" + name
}

// Split returns a token's parts. The module is without its file.
func Split(token string) (pkg, module, name string) {
	pkg, rest, _ := strings.Cut(token, ":")
	module, name, _ = strings.Cut(rest, ":")
	if slash := strings.LastIndexByte(module, '/'); slash >= 0 {
		module = module[:slash]
	}
	return pkg, module, name
}

// Rename gives a token another name, and its file too if it has one.
func Rename(token, name string) string {
	pkg, module, _ := Split(token)
	if !strings.Contains(token, "/") {
		return pkg + ":" + module + ":" + name
	}
	return Make(pkg, module, name)
}

// InProse returns what docs call a token, such as aws.s3.Bucket, given its module as they should show it.
func InProse(token, module string) string {
	pkg, _, name := Split(token)
	if module == "" || module == "index" {
		return pkg + "." + name
	}
	return pkg + "." + module + "." + name
}

// Key is equal for tokens that would share a name in some SDK.
func Key(token string) string {
	pkg, module, name := Split(token)
	return strings.ToLower(pkg + ":" + module + ":" + name)
}

// Camel removes every underscore and hyphen, and raises the letter that follows.
func Camel(name string) string {
	var out strings.Builder
	raise := false
	for _, r := range name {
		separator := r == '_' || r == '-'
		switch {
		case separator:
		case raise:
			out.WriteRune(unicode.ToUpper(r))
		default:
			out.WriteRune(r)
		}
		raise = separator
	}
	return out.String()
}

// Pascal is Camel with the first letter raised.
func Pascal(name string) string { return UpperFirst(Camel(name)) }

// UpperFirst raises the first letter.
func UpperFirst(name string) string { return mapFirst(name, unicode.ToUpper) }

// LowerFirst lowers the first letter.
func LowerFirst(name string) string { return mapFirst(name, unicode.ToLower) }

func mapFirst(name string, change func(rune) rune) string {
	if name == "" {
		return ""
	}
	first, size := utf8.DecodeRuneInString(name)
	return string(change(first)) + name[size:]
}
