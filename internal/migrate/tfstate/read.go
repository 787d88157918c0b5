package tfstate

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/trestle-iac/trestle/internal/textfile"
)

// The limits of a state file.
const (
	MaxBytes = 1 << 30
	MaxDepth = 200
)

// Read reads a state that can be adopted whole. The name stands for the source in errors, which never quote a value.
func Read(name string, source io.Reader) (*State, error) {
	data, err := io.ReadAll(io.LimitReader(source, MaxBytes+1))
	if err != nil {
		return nil, err
	}
	state, err := parse(data)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	return state, nil
}

func parse(data []byte) (*State, error) {
	if len(data) > MaxBytes {
		return nil, fmt.Errorf("the state is larger than the limit of %d bytes", MaxBytes)
	}
	text, err := textfile.Decode(data)
	switch {
	case err != nil:
		return nil, fmt.Errorf("%w; save it as UTF-8", err)
	case len(bytes.TrimSpace(text)) == 0:
		return nil, errors.New("the state is empty")
	case textfile.JSONDepth(text) > MaxDepth:
		return nil, fmt.Errorf("the state is nested more than %d levels deep", MaxDepth)
	}
	if err := checkFormat(text); err != nil {
		return nil, err
	}
	var state State
	if err := json.Unmarshal(text, &state); err != nil {
		return nil, located(text, err)
	}
	return &state, state.check()
}

// checkFormat refuses the files that look like a state, and are not one of version 4.
func checkFormat(text []byte) error {
	var header struct {
		Version           *int   `json:"version"`
		EncryptionVersion string `json:"encryption_version"`
		FormatVersion     string `json:"format_version"`
		Backend           json.RawMessage
	}
	switch err := json.Unmarshal(text, &header); {
	case err != nil:
		return located(text, err)
	case header.EncryptionVersion != "":
		return errors.New("the state is encrypted; give the output of `tofu state pull` with `--state -`")
	case header.FormatVersion != "":
		return errors.New("this is the output of `show -json`, which leaves out private state; give that of `tofu state pull`")
	case header.Backend != nil:
		return errors.New("this file holds a backend's settings, and no state; give the output of `tofu state pull` with `--state -`")
	case header.Version == nil:
		return errors.New(`this is not a Terraform state: it has no "version"`)
	case *header.Version < formatVersion:
		return fmt.Errorf("the state has format version %d, and only version %d can be read; apply once with Terraform 0.13 or later", *header.Version, formatVersion)
	case *header.Version > formatVersion:
		return fmt.Errorf("the state has format version %d, and only version %d can be read", *header.Version, formatVersion)
	}
	return nil
}

// located says where the text is not what a state must be.
func located(text []byte, err error) error {
	line := func(offset int64) int { return 1 + bytes.Count(text[:min(offset, int64(len(text)))], []byte("\n")) }
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		return fmt.Errorf("line %d: the state is not valid JSON: %w", line(syntax.Offset), err)
	}
	if misfit, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		kind, _, _ := strings.Cut(misfit.Value, " ")
		return fmt.Errorf("line %d: a state cannot have a JSON %s at %q", line(misfit.Offset), kind, misfit.Field)
	}
	return err
}

func (s *State) check() error {
	for _, r := range s.Resources {
		if r.Mode != Managed && r.Mode != "data" && r.Mode != "ephemeral" || !hclsyntax.ValidIdentifier(r.Type) || !hclsyntax.ValidIdentifier(r.Name) {
			return fmt.Errorf("a resource has the mode %.40q, the type %.80q and the name %.80q, which make no address", r.Mode, r.Type, r.Name)
		}
	}
	var deposed []string
	seen := map[string]bool{}
	for _, object := range s.Objects() {
		switch address := object.Address.String(); {
		case object.Address.IsData:
		case object.Deposed != "":
			deposed = append(deposed, address)
		case seen[address]:
			return fmt.Errorf("%s is in the state twice", address)
		case object.Provider.IsZero():
			return fmt.Errorf("%s has no provider", address)
		case !bytes.HasPrefix(object.Attributes, []byte("{")):
			return fmt.Errorf("%s has no attributes, or has them in the flat form of Terraform 0.11; run `tofu apply -refresh-only` first", address)
		case object.Status != "" && object.Status != Tainted:
			return fmt.Errorf("%s has the unknown status %.40q", address, object.Status)
		default:
			seen[address] = true
		}
	}
	if len(deposed) > 0 {
		return fmt.Errorf("a replacement was left unfinished, so there are deposed objects of %s; run `tofu apply` to delete them", strings.Join(deposed, ", "))
	}
	return nil
}
