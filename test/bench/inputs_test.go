//go:build linux

package bench

import (
	"fmt"

	"google.golang.org/protobuf/types/known/structpb"
)

// Inputs are written as plain JSON values, from which both Pulumi's and Terraform's forms are made.
type (
	object = map[string]any
	list   = []any
)

func wire(inputs object) *structpb.Struct {
	encoded, err := structpb.NewStruct(inputs)
	if err != nil {
		panic(err)
	}
	return encoded
}

// wording gives the word that element i of n has in one of its strings. An edit is a change of that word.
type wording func(i, n int) string

func everywhere(word string) wording { return func(int, int) string { return word } }

var (
	original = everywhere("plain")
	oneEdit  = inTheMiddle("other")
)

func inTheMiddle(word string) wording {
	return func(i, n int) string {
		if i == n/2 {
			return word
		}
		return original(i, n)
	}
}

// rules returns blocks that each have a string, an int and a list of two strings.
func rules(n int, word wording) list {
	blocks := make(list, n)
	for i := range blocks {
		blocks[i] = object{
			"name": fmt.Sprint("rule-", i), "port": 1000 + i,
			"hosts": list{fmt.Sprintf("host-%d.test", i), fmt.Sprintf("%s-%d.test", word(i, n), i)},
		}
	}
	return blocks
}

func setInputs(n int, word wording) object { return object{"rules": rules(n, word)} }

// firewallInputs returns rules that each use statements three deep, and blocks nine deep.
func firewallInputs(n int, word wording) object {
	match := func(pattern string) object {
		return object{
			"pattern": pattern, "field": object{"header": object{"name": "user-agent"}},
			"transformations": list{object{"priority": 1, "type": "LOWERCASE"}, object{"priority": 2, "type": "URL_DECODE"}},
		}
	}
	of := func(statements ...any) object { return object{"statements": statements} }
	blocks := make(list, n)
	for i := range blocks {
		name := fmt.Sprint("rule-", i)
		blocks[i] = object{
			"name": name, "priority": i + 1, "action": object{"block": object{"status": 403}}, "visibility": object{"metric": name},
			"statement": object{"and": of(
				object{"geo": object{"countries": list{"NL", "US"}}},
				object{"or": of(object{"regex": match("^bot")}, object{"not": of(object{"literal": match(word(i, n))})})},
			)},
		}
	}
	return object{"rules": blocks}
}
