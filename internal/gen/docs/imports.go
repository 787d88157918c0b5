package docs

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
)

var (
	// importCommand matches up to the ID. Its groups are the resource's type and its name.
	importCommand = regexp.MustCompile(`\b(?:terraform|tofu) +import +(?:-\S+ +)*['"]?(?:module\.[\w-]+\.)*([\w-]+)(?:\.([\w-]+))?[^\s` + "`" + `]*`)
	commandPrompt = regexp.MustCompile(`(?m)^[ \t]*(?:[$%>] *)?pulumi import `)
	// The authors of published packages write these for a generator that rewrites them.
	handWrittenImport = strings.NewReplacer("<break>```", "```", "<break>\n", "\n", "<break>", "\n", "$ import ", "$ pulumi import ")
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
				return strings.Replace(found, "terraform", "pulumi", 1)
			}
			return command(match[1], match[2])
		})
	}
	// Pages often give one ID both as a block and as a command.
	commands := map[string]bool{}
	for line := range strings.Lines(markdown) {
		if span := importCommand.FindStringIndex(line); span != nil {
			commands[strings.Trim(line[span[1]:], " \n'\"")] = true
		}
	}
	markdown = replaceFences(markdown, func(f fence) (string, bool) {
		if blocks := importBlocks(f); len(blocks) > 0 {
			var lines string
			for _, block := range blocks {
				if block.id != "" && !commands[block.id] {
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

// importBlock is an import block. Its id is empty if it is not a constant, or if the block gives an identity.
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
		to, id := block.Body.Attributes["to"], block.Body.Attributes["id"]
		if block.Type != "import" || to == nil {
			continue
		}
		var found importBlock
		address, _, _ := strings.Cut(string(to.Expr.Range().SliceBytes(file.Bytes)), "[")
		found.terraformName, found.name, _ = strings.Cut(address, ".")
		if id != nil {
			if value, diagnostics := id.Expr.Value(nil); !diagnostics.HasErrors() && value.Type() == cty.String && !value.IsNull() {
				found.id = value.AsString()
			}
		}
		blocks = append(blocks, found)
	}
	return blocks
}

var plainWord = regexp.MustCompile(`^[\w./:@,=+-]+$`)

// ShellWord quotes a text as one argument of a command, unless it needs no quotes.
func ShellWord(text string) string {
	if plainWord.MatchString(text) {
		return text
	}
	return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'"
}
