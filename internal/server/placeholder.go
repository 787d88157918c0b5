package server

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"

	"github.com/trestle-iac/trestle/internal/pulumi/marshal"
	"github.com/trestle-iac/trestle/internal/pulumi/state"
	"github.com/trestle-iac/trestle/internal/shape"
	"github.com/trestle-iac/trestle/pkg/tfshim"
)

// placeholders remembers which types of resource have a placeholder ID in this run. The engine tells Check only the
// text of an input, and not which resource it came from.
type placeholders struct {
	mu sync.Mutex
	// advice holds, by placeholder and then by type, the outputs to use instead of the ID.
	advice map[string]map[string]string
}

// notePlaceholder remembers the resource if its ID is a placeholder.
func (o *operation) notePlaceholder(id string, outputs resource.PropertyMap) {
	if id != state.MissingID && id != state.SecretID {
		return
	}
	p := &o.server.placeholders
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.advice == nil {
		p.advice = map[string]map[string]string{state.MissingID: {}, state.SecretID: {}}
	}
	if token := string(o.resource.Info.Tok); p.advice[id][token] == "" {
		p.advice[id][token] = o.outputsForID(id, outputs)
	}
}

// noteStoredPlaceholder is notePlaceholder for a resource that is only diffed in this run.
func (o *operation) noteStoredPlaceholder(request resourceRequest) {
	switch diff, _ := request.(*pulumirpc.DiffRequest); diff.GetId() {
	case state.MissingID:
		o.notePlaceholder(state.MissingID, nil)
	case state.SecretID:
		o.notePlaceholder(state.SecretID, o.stored(diff.GetOlds()))
	}
}

// outputsForID says which of the resource's outputs other resources can use in place of a placeholder ID.
func (o *operation) outputsForID(placeholder string, outputs resource.PropertyMap) string {
	if own := o.resource.ID; placeholder == state.SecretID && own != nil && own.Name != "id" {
		return fmt.Sprintf("the output %q", own.Name)
	}
	realID := scalarText(outputs["id"])
	var equal, parts, identifying []resource.PropertyKey
	for _, member := range o.resource.Root.Members {
		if member.Name == "id" || member.Hidden || member.WriteOnly || !member.IsPrimitive() {
			continue
		}
		switch text := scalarText(outputs[member.Name]); {
		case text != "" && text == realID:
			equal = append(equal, member.Name)
		case len(text) > 2 && strings.Contains(realID, text):
			parts = append(parts, member.Name)
		case member.Kind == tfshim.String && (member.Required || member.Name == "arn" || member.Name == "name"):
			identifying = append(identifying, member.Name)
		}
	}
	switch {
	case len(equal) > 0:
		return fmt.Sprintf("the output %q", equal[0])
	case len(parts) > 0:
		return "the outputs that the ID is made from: " + quotedNames(parts)
	case len(identifying) > 0:
		return "an output that identifies it, such as " + quotedNames(identifying[:min(len(identifying), 3)])
	}
	return "an output that identifies it"
}

func scalarText(v resource.PropertyValue) string {
	text, _ := marshal.Primitive(tfshim.String, marshal.Bare(v))
	if text.IsNull() {
		return ""
	}
	return text.AsString()
}

func quotedNames(names []resource.PropertyKey) string {
	quoted := make([]string, len(names))
	for i, name := range names {
		quoted[i] = strconv.Quote(string(name))
	}
	return strings.Join(quoted, ", ")
}

// placeholderProblems refuses each input that holds a placeholder ID, which no provider must be sent. One that the
// resource already had gets only a warning, so that a stack which stores it keeps working.
func (c *call) placeholderProblems(root *shape.Shape, inputs, oldInputs resource.PropertyMap) (problems shape.Problems) {
	for _, member := range root.Members {
		placeholder := c.server.placeholders.heldBy(member, inputs[member.Name])
		if placeholder == "" {
			continue
		}
		problem := shape.Problem{Path: resource.PropertyPath{string(member.Name)}, Cause: c.server.placeholders.explain(placeholder)}
		if c.server.placeholders.heldBy(member, oldInputs[member.Name]) == placeholder {
			c.warnf("%v", problem)
		} else {
			problems = append(problems, problem)
		}
	}
	return problems
}

// heldBy returns a placeholder that a value holds, or "".
func (p *placeholders) heldBy(s *shape.Shape, v resource.PropertyValue) string {
	v = marshal.Bare(v)
	if text, isText := v.V.(string); isText {
		return p.inText(text)
	}
	if marshal.HasFreeKeys(s) {
		for key := range marshal.Object(v) {
			if placeholder := p.inText(string(key)); placeholder != "" {
				return placeholder
			}
		}
	}
	for part, child := range marshal.Parts(s, v) {
		if placeholder := p.heldBy(part, child); placeholder != "" {
			return placeholder
		}
	}
	return ""
}

// inText returns the placeholder that a text is, or has been built from. The same words may be a user's own prose,
// so inside a longer text there must be a sign: this run has a resource with that ID, or no space stands next to the
// words. "missing ID" is common in source code, and needs both.
func (p *placeholders) inText(text string) string {
	if !strings.Contains(text, " ID") {
		return ""
	}
	for _, placeholder := range []string{state.SecretID, state.MissingID} {
		before, after, found := strings.Cut(text, placeholder)
		if !found {
			continue
		}
		inRun := len(p.adviceFor(placeholder)) > 0
		joined := !strings.HasSuffix(before, " ") && !strings.HasPrefix(after, " ") && !strings.HasPrefix(after, "s")
		if text == placeholder || inRun && joined || placeholder == state.SecretID && (inRun || joined) {
			return placeholder
		}
	}
	return ""
}

// adviceFor lists what to use for each type of resource that has a placeholder in this run.
func (p *placeholders) adviceFor(placeholder string) (advice []string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, token := range slices.Sorted(maps.Keys(p.advice[placeholder])) {
		advice = append(advice, fmt.Sprintf("for a %s, use %s", token, p.advice[placeholder][token]))
	}
	return advice
}

func (p *placeholders) explain(placeholder string) string {
	whose, general := "whose real ID is sensitive", `use that resource's secret output for its ID, named like "thingId", or the outputs that the ID is made from`
	if placeholder == state.MissingID {
		whose, general = "that has no ID", `use an output that identifies that resource, such as "arn" or "name"`
	}
	advice := p.adviceFor(placeholder)
	if len(advice) == 0 {
		advice = []string{general}
	}
	return fmt.Sprintf("holds %q, which only stands in for the id of a resource %s, and means nothing to a provider; %s",
		placeholder, whose, strings.Join(advice, "; "))
}
