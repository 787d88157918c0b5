// Package pluginwire is the client's side of Terraform's plugin protocol, versions 5 and 6.
//
// The generated messages of terraform-plugin-go are internal, and a second copy would clash with them in the protobuf
// registry. So they are taken from that registry, and copied by name to and from the types of package tfprotov6.
package pluginwire

import (
	"fmt"

	// These register the protocols' messages.
	_ "github.com/hashicorp/terraform-plugin-go/tfprotov5/tf5server"
	_ "github.com/hashicorp/terraform-plugin-go/tfprotov6/tf6server"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/reflect/protoregistry"
)

// Protocol is a major version of the plugin protocol: 5 or 6.
type Protocol int

// Method is an RPC of one protocol.
type Method struct {
	// Path is the name by which gRPC calls it.
	Path              string
	Request, Response protoreflect.MessageType
}

// namesIn5 holds the RPCs that protocol 6 renamed.
var namesIn5 = map[string]string{
	"GetProviderSchema":          "GetSchema",
	"ValidateProviderConfig":     "PrepareProviderConfig",
	"ConfigureProvider":          "Configure",
	"StopProvider":               "Stop",
	"ValidateResourceConfig":     "ValidateResourceTypeConfig",
	"ValidateDataResourceConfig": "ValidateDataSourceConfig",
}

// Method finds an RPC by its name in protocol 6.
func (p Protocol) Method(name string) (Method, error) {
	if old, renamed := namesIn5[name]; renamed && p == 5 {
		name = old
	}
	found, err := protoregistry.GlobalFiles.FindDescriptorByName(p.qualify("Provider." + name))
	descriptor, ok := found.(protoreflect.MethodDescriptor)
	if !ok {
		return Method{}, fmt.Errorf("plugin protocol %d has no call %s: %w", p, name, err)
	}
	method := Method{Path: fmt.Sprintf("/%s/%s", descriptor.Parent().FullName(), name)}
	if method.Request, err = protoregistry.GlobalTypes.FindMessageByName(descriptor.Input().FullName()); err != nil {
		return Method{}, err
	}
	method.Response, err = protoregistry.GlobalTypes.FindMessageByName(descriptor.Output().FullName())
	return method, err
}

func (p Protocol) qualify(name string) protoreflect.FullName {
	return protoreflect.FullName(fmt.Sprintf("tfplugin%d.%s", p, name))
}

// unmarshal decodes the bytes of the named message into a new value of the matching tfprotov6 type.
func unmarshal[T any](p Protocol, name string, encoded []byte) (*T, error) {
	messageType, err := protoregistry.GlobalTypes.FindMessageByName(p.qualify(name))
	if err != nil {
		return nil, err
	}
	message := messageType.New().Interface()
	if err := proto.Unmarshal(encoded, message); err != nil {
		return nil, err
	}
	return Decode[T](message)
}
