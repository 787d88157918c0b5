package pluginwire

import (
	"bytes"
	"errors"
	"fmt"
	"hash/maphash"
	"maps"
	"slices"
	"sync"

	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
	"google.golang.org/protobuf/encoding/protowire"

	"github.com/trestle-iac/trestle/internal/adapter/protoschema"
	"github.com/trestle-iac/trestle/pkg/tfshim"
)

// Schemas is what a provider says of itself, as it sent it.
type Schemas struct {
	Protocol Protocol
	// Provider and Identities are the encoded responses to GetProviderSchema and GetResourceIdentitySchemas.
	Provider, Identities []byte
}

// The numbers of the protobuf fields that are read without decoding their message. Both protocols share them.
const (
	fieldMapKey      = 1
	fieldMapValue    = 2
	fieldIdentities  = 1 // of GetResourceIdentitySchemas.Response
	fieldConfig      = 1 // of GetProviderSchema.Response
	fieldSchema      = 1 // of ActionSchema
	fieldBlock       = 2 // of Schema, and of Schema.NestedBlock
	fieldNestedBlock = 3 // of Schema.Block
)

var categoryFields = [...]protowire.Number{
	tfshim.Resources: 2, tfshim.DataSources: 3, tfshim.Functions: 7, tfshim.EphemeralResources: 8, tfshim.ListResources: 9,
	tfshim.Actions: 11,
}

// maxDepth bounds the nesting of blocks. The deepest known schema, WAFv2's, has about 20 levels.
const maxDepth = 200

// Catalog decodes a provider's schemas one at a time. Identical blocks, wherever they appear, are decoded once and
// share one Field. It is safe for concurrent use.
type Catalog struct {
	// Capabilities are those that the provider announced.
	Capabilities tfprotov6.ServerCapabilities

	protocol   Protocol
	config     []byte
	members    [len(categoryFields)]map[string][]byte
	identities map[string][]byte

	mutex     sync.Mutex
	seed      maphash.Seed
	blocks    map[uint64]decodedBlock
	converter protoschema.Converter
}

type decodedBlock struct {
	encoded []byte
	block   *tfprotov6.SchemaBlock
}

// NewCatalog indexes schemas. Errors that the provider reported with them are its error.
func NewCatalog(schemas Schemas) (*Catalog, error) {
	c := &Catalog{protocol: schemas.Protocol, seed: maphash.MakeSeed(), blocks: map[uint64]decodedBlock{}}
	parts, rest, err := split(schemas.Provider, append(categoryFields[:], fieldConfig)...)
	if err != nil {
		return nil, err
	}
	c.config = only(parts[fieldConfig])
	for category, number := range categoryFields {
		if c.members[category], err = indexMap(parts[number]); err != nil {
			return nil, err
		}
	}
	response, err := unmarshal[tfprotov6.GetProviderSchemaResponse](c.protocol, "GetProviderSchema.Response", rest)
	if err != nil {
		return nil, err
	}
	if response.ServerCapabilities != nil {
		c.Capabilities = *response.ServerCapabilities
	}
	return c, errors.Join(protoschema.Error(response.Diagnostics), c.indexIdentities(schemas.Identities))
}

func (c *Catalog) indexIdentities(encoded []byte) error {
	parts, rest, err := split(encoded, fieldIdentities)
	if err != nil {
		return err
	}
	if c.identities, err = indexMap(parts[fieldIdentities]); err != nil {
		return err
	}
	response, err := unmarshal[tfprotov6.GetResourceIdentitySchemasResponse](c.protocol, "GetResourceIdentitySchemas.Response", rest)
	if err != nil {
		return err
	}
	return protoschema.Error(response.Diagnostics)
}

// Names lists a category in sorted order.
func (c *Catalog) Names(category tfshim.Category) ([]string, error) {
	return slices.Sorted(maps.Keys(c.members[category])), nil
}

// Schema decodes a member of any category but Functions.
func (c *Catalog) Schema(category tfshim.Category, name string) (*tfshim.Schema, error) {
	encoded, ok := c.members[category][name]
	if !ok || category == tfshim.Functions {
		return nil, protoschema.NotFound(category, name)
	}
	if category == tfshim.Actions {
		parts, _, err := split(encoded, fieldSchema)
		if err != nil {
			return nil, fmt.Errorf("the provider's schema of %s is not valid: %w", name, err)
		}
		encoded = only(parts[fieldSchema])
	}
	var identity *tfprotov6.ResourceIdentitySchema
	if encoded, ok := c.identities[name]; ok && category == tfshim.Resources {
		var err error
		if identity, err = unmarshal[tfprotov6.ResourceIdentitySchema](c.protocol, "ResourceIdentitySchema", encoded); err != nil {
			return nil, fmt.Errorf("the provider's identity schema of %s is not valid: %w", name, err)
		}
	}
	schema, err := c.schema(encoded, identity)
	if err != nil {
		return nil, fmt.Errorf("the provider's schema of %s is not valid: %w", name, err)
	}
	schema.PlansDestroy = category == tfshim.Resources && c.Capabilities.PlanDestroy
	return schema, nil
}

// ConfigSchema decodes the schema of the provider's configuration.
func (c *Catalog) ConfigSchema() (*tfshim.Schema, error) {
	schema, err := c.schema(c.config, nil)
	if err != nil {
		return nil, fmt.Errorf("the schema of the provider's configuration is not valid: %w", err)
	}
	return protoschema.AsConfig(schema), nil
}

// Function decodes a provider-defined function.
func (c *Catalog) Function(name string) (*tfshim.Function, error) {
	encoded, ok := c.members[tfshim.Functions][name]
	if !ok {
		return nil, protoschema.NotFound(tfshim.Functions, name)
	}
	function, err := unmarshal[tfprotov6.Function](c.protocol, "Function", encoded)
	if err != nil {
		return nil, fmt.Errorf("the provider's function %s is not valid: %w", name, err)
	}
	return protoschema.Function(function), nil
}

func (c *Catalog) schema(encoded []byte, identity *tfprotov6.ResourceIdentitySchema) (*tfshim.Schema, error) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	schema, block, err := withBlock[tfprotov6.Schema](c, "Schema", encoded, 0)
	if err != nil {
		return nil, err
	}
	schema.Block = block
	return c.converter.Schema(schema, identity)
}

// withBlock decodes a message and, apart from it, the block that it holds.
func withBlock[T any](c *Catalog, name string, encoded []byte, depth int) (*T, *tfprotov6.SchemaBlock, error) {
	parts, rest, err := split(encoded, fieldBlock)
	if err != nil {
		return nil, nil, err
	}
	message, err := unmarshal[T](c.protocol, name, rest)
	if err != nil {
		return nil, nil, err
	}
	block, err := c.block(only(parts[fieldBlock]), depth)
	return message, block, err
}

// block returns one pointer for all blocks with the same bytes.
func (c *Catalog) block(encoded []byte, depth int) (*tfprotov6.SchemaBlock, error) {
	hash := maphash.Bytes(c.seed, encoded)
	if known, ok := c.blocks[hash]; ok && bytes.Equal(known.encoded, encoded) {
		return known.block, nil
	}
	if depth > maxDepth {
		return nil, fmt.Errorf("its blocks nest more than %d deep", maxDepth)
	}
	parts, rest, err := split(encoded, fieldNestedBlock)
	if err != nil {
		return nil, err
	}
	block, err := unmarshal[tfprotov6.SchemaBlock](c.protocol, "Schema.Block", rest)
	if err != nil {
		return nil, err
	}
	for _, part := range parts[fieldNestedBlock] {
		nested, inner, err := withBlock[tfprotov6.SchemaNestedBlock](c, "Schema.NestedBlock", part, depth+1)
		if err != nil {
			return nil, err
		}
		nested.Block = inner
		block.BlockTypes = append(block.BlockTypes, nested)
	}
	c.blocks[hash] = decodedBlock{encoded, block}
	return block, nil
}

// split takes the chosen length-delimited fields out of an encoded message, without copying them.
func split(message []byte, chosen ...protowire.Number) (parts map[protowire.Number][][]byte, rest []byte, err error) {
	parts = map[protowire.Number][][]byte{}
	for len(message) > 0 {
		number, wireType, size := protowire.ConsumeField(message)
		if size < 0 {
			return nil, nil, protowire.ParseError(size)
		}
		if wireType == protowire.BytesType && slices.Contains(chosen, number) {
			_, _, tagSize := protowire.ConsumeTag(message)
			part, _ := protowire.ConsumeBytes(message[tagSize:])
			parts[number] = append(parts[number], part)
		} else {
			rest = append(rest, message[:size]...)
		}
		message = message[size:]
	}
	return parts, rest, nil
}

// only returns the value of a field that is not repeated.
func only(values [][]byte) []byte {
	if len(values) == 0 {
		return nil
	}
	return values[len(values)-1]
}

// indexMap reads the keys of a protobuf map, and leaves its values encoded.
func indexMap(entries [][]byte) (map[string][]byte, error) {
	index := make(map[string][]byte, len(entries))
	for _, entry := range entries {
		parts, _, err := split(entry, fieldMapKey, fieldMapValue)
		if err != nil {
			return nil, err
		}
		index[string(only(parts[fieldMapKey]))] = only(parts[fieldMapValue])
	}
	return index, nil
}
