package pulumicli

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"

	"github.com/pulumi/pulumi/sdk/v3/go/common/apitype"
	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"github.com/pulumi/pulumi/sdk/v3/go/common/resource/archive"
	"github.com/pulumi/pulumi/sdk/v3/go/common/resource/asset"
)

type stackFile struct {
	Version    int                  `json:"version"`
	Deployment apitype.DeploymentV3 `json:"deployment"`
}

// Export returns the stack's state, with its secrets in plain.
func (c CLI) Export(ctx context.Context) (apitype.DeploymentV3, error) {
	var file stackFile
	text, err := c.OnStack(ctx, nil, "stack", "export", "--show-secrets")
	if err == nil {
		err = json.Unmarshal(text, &file)
	}
	return file.Deployment, err
}

// Import gives a new stack its resources. The CLI encrypts their secrets.
func (c CLI) Import(ctx context.Context, resources []apitype.ResourceV3) error {
	deployment, err := c.Export(ctx)
	// Some backends say how a stack is encrypted only after its first operation.
	if err == nil && deployment.SecretsProviders == nil {
		if _, err = c.OnStack(ctx, nil, "refresh", "--yes", "--skip-preview"); err == nil {
			deployment, err = c.Export(ctx)
		}
	}
	if err != nil {
		return err
	}
	if deployment.SecretsProviders == nil {
		return errors.New("the new stack does not say how its secrets are encrypted, so none can be stored; try --secrets-provider")
	}
	deployment.Resources = resources
	text, err := json.Marshal(stackFile{Version: 3, Deployment: deployment})
	if err == nil {
		_, err = c.OnStack(ctx, text, "stack", "import")
	}
	return err
}

const plaintextKey = "plaintext"

// Serialize returns properties as a state has them when its secrets are shown. They must hold no asset or unknown.
func Serialize(properties resource.PropertyMap) map[string]any {
	return properties.MapRepl(nil, serializeSecret)
}

func serializeSecret(v resource.PropertyValue) (any, bool) {
	if !v.IsSecret() {
		return nil, false
	}
	text, _ := json.Marshal(v.SecretValue().Element.MapRepl(nil, serializeSecret)) // the values came from JSON
	return map[string]any{resource.SigKey: resource.SecretSig, plaintextKey: string(text)}, true
}

// Deserialize reads properties from a state whose secrets are shown.
func Deserialize(properties map[string]any) (resource.PropertyMap, error) {
	var failures []error
	var special func(any) (resource.PropertyValue, bool)
	special = func(v any) (read resource.PropertyValue, isSpecial bool) {
		object, _ := v.(map[string]any)
		var err error
		switch object[resource.SigKey] {
		case resource.SecretSig:
			var element any
			if text, _ := object[plaintextKey].(string); json.Unmarshal([]byte(text), &element) != nil {
				err = errors.New("a secret has not been decrypted")
			}
			read = resource.MakeSecret(resource.NewPropertyValueRepl(element, nil, special))
		case asset.AssetSig:
			var a *asset.Asset
			a, _, err = asset.Deserialize(object)
			read = resource.NewProperty(a)
		case archive.ArchiveSig:
			var a *archive.Archive
			a, _, err = archive.Deserialize(object)
			read = resource.NewProperty(a)
		default:
			return read, false
		}
		failures = append(failures, err)
		return read, true
	}
	read := resource.NewPropertyMapFromMapRepl(properties, nil, special)
	if err := errors.Join(failures...); err != nil {
		return nil, fmt.Errorf("reading the stack's state: %w", err)
	}
	return read, nil
}
