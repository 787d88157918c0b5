package docs

import (
	"bytes"
	"cmp"
	"encoding/json"
	"regexp"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/function"
	"github.com/zclconf/go-cty/cty/function/stdlib"
)

// gap matches the space between a command's words, which may go on in the next line.
const gap = `(?: +\\\n *| +)`

var (
	// importCommand matches up to the ID. Its groups are the resource's type and its name.
	importCommand = regexp.MustCompile(`\b(?:terraform|tofu) +import` + gap +
		`(?:-(?:var|var-file|config|state|provider)` + gap + `\S+` + gap + `|-\S+` + gap + `)*` +
		`['"]?(?:module\.[\w-]+(?:\[[^\]\n]*\])?\.)*([\w-]+)(?:\.([\w-]+))?(?:\[[^\]\n]*\]|[^\s` + "`" + `])*`)
	commandPrompt = regexp.MustCompile(`(?m)^[ \t]*(?:[$%>] *)?pulumi import `)
	// The authors of published packages write these for a generator that rewrites them.
	handWrittenImport = strings.NewReplacer("<break>```", "```", "<break>\n", "\n", "<break>", "\n", "$ import ", "$ pulumi import ")
	// blockSentence matches the start of a paragraph that introduces an import block.
	blockSentence     = regexp.MustCompile("(?m)^In (?:Terraform|OpenTofu) v?[\\d.]+ (?:and|or) later, (use an|the|you can use an) `?import`? block(.*)")
	blockWords        = strings.NewReplacer(". For example:", ", for example:", "the `id` attribute", "the ID", "the `identity` attribute", "the identity as JSON")
	identitySection   = regexp.MustCompile(`(?m)^#{3,} Identity Schema\n(?:\n|(?:#{4,} (?:Required|Optional)|[*-] .*| .*)(?:\n|$))*`)
	identityAttribute = regexp.MustCompile("(?m)^([*-] `)(\\w+)`")
	shells            = []string{"", "sh", "shell", "bash", "console", "zsh", "shell-session"}
)

// RewriteImports turns Terraform's import commands and blocks into Pulumi's command. tokenOf gives the token for the
// resource type that one names.
func RewriteImports(markdown string, tokenOf func(terraformName string) string) string {
	if !strings.Contains(markdown, "import") {
		return markdown
	}
	command := func(terraformName, name string) string {
		return "pulumi import " + tokenOf(terraformName) + " " + cmp.Or(name, "example")
	}
	rewrite := func(text string) string {
		return importCommand.ReplaceAllStringFunc(text, func(found string) string {
			match := importCommand.FindStringSubmatch(found)
			if !strings.Contains(match[1], "_") && match[2] == "" {
				return "pulumi" + found[strings.IndexByte(found, ' '):]
			}
			return command(match[1], match[2])
		})
	}
	markdown = editProse(markdown, rewriteBlockProse)
	// Pages often give one ID both as a block and as a command.
	commands := map[string]bool{}
	for _, span := range importCommand.FindAllStringIndex(markdown, -1) {
		id, _, _ := strings.Cut(markdown[span[1]:], "\n")
		commands[idKey(strings.Trim(id, " '\""))] = true
	}
	markdown = replaceFences(markdown, func(f fence) (string, bool) {
		if blocks := importBlocks(f); len(blocks) > 0 {
			var lines string
			for _, block := range blocks {
				if block.id != "" && !commands[idKey(block.id)] {
					lines += "$ " + command(block.terraformName, block.name) + " " + ShellWord(block.id) + "\n"
				}
			}
			if lines == "" {
				return "", true
			}
			return Fenced("sh", lines), true
		}
		// Pulumi's SDK generators keep the blocks marked sh, and drop all others but those in the SDK's language.
		if code := rewrite(f.code); code != f.code || (slices.Contains(shells[1:], f.language) && !f.isHCL()) {
			return Fenced("sh", commandPrompt.ReplaceAllLiteralString(code, "$ pulumi import ")), true
		}
		return "", false
	})
	return editProse(markdown, func(text string) string {
		return strings.ReplaceAll(rewrite(text), "`terraform import`", "`pulumi import`")
	})
}

// rewriteBlockProse makes what a page says of import blocks true of the commands that take their place.
func rewriteBlockProse(text string) string {
	if !strings.Contains(text, " later, ") && !strings.Contains(text, "Identity Schema") {
		return text
	}
	text = blockSentence.ReplaceAllStringFunc(text, func(sentence string) string {
		match := blockSentence.FindStringSubmatch(sentence)
		if match[1] == "the" {
			return "`pulumi import`" + blockWords.Replace(match[2])
		}
		return "Use `pulumi import`" + blockWords.Replace(match[2])
	})
	// An identity keeps Terraform's names, so they are shown as the keys of JSON that they are.
	return identitySection.ReplaceAllStringFunc(text, func(section string) string {
		return identityAttribute.ReplaceAllString(section, "$1\"$2\"`")
	})
}

// idKey is equal for two IDs that differ only in the spaces of their JSON.
func idKey(id string) string {
	var compact bytes.Buffer
	if json.Compact(&compact, []byte(id)) != nil {
		return id
	}
	return compact.String()
}

// modulePath matches the modules before a resource's type, and an instance's key.
var modulePath = regexp.MustCompile(`^(module\.[\w-]+(\[[^\]]*\])?\.)+|\[.*`)

// importBlock is an import block. Its id is the JSON of an identity, and is empty if it is not a constant.
type importBlock struct{ terraformName, name, id string }

func importBlocks(f fence) (blocks []importBlock) {
	if !f.isHCL() || !strings.Contains(f.code, "import") {
		return nil
	}
	file, diagnostics := hclsyntax.ParseConfig([]byte(f.code), "", hcl.InitialPos)
	if diagnostics.HasErrors() {
		return nil
	}
	for _, block := range file.Body.(*hclsyntax.Body).Blocks {
		to, id := block.Body.Attributes["to"], cmp.Or(block.Body.Attributes["id"], block.Body.Attributes["identity"])
		if block.Type != "import" || to == nil {
			continue
		}
		var found importBlock
		address := modulePath.ReplaceAllString(string(to.Expr.Range().SliceBytes(file.Bytes)), "")
		found.terraformName, found.name, _ = strings.Cut(address, ".")
		if id != nil {
			found.id = constantID(id.Expr)
		}
		blocks = append(blocks, found)
	}
	return blocks
}

func constantID(expression hcl.Expression) string {
	value, diagnostics := expression.Value(&hcl.EvalContext{Functions: map[string]function.Function{"jsonencode": stdlib.JSONEncodeFunc}})
	if diagnostics.HasErrors() || value.IsNull() {
		return ""
	}
	if value.Type() == cty.String {
		return value.AsString()
	}
	encoded, err := stdlib.JSONEncode(value)
	if err != nil {
		return ""
	}
	// A page's placeholders are often in angle brackets.
	return strings.NewReplacer(`\\`, `\\`, `\u003c`, "<", `\u003e`, ">").Replace(encoded.AsString())
}

var plainWord = regexp.MustCompile(`^[\w./:@,=+-]+$`)

// ShellWord quotes a text as one argument of a command, unless it needs no quotes.
func ShellWord(text string) string {
	if plainWord.MatchString(text) {
		return text
	}
	return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'"
}
