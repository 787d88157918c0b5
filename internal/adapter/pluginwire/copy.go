package pluginwire

import (
	"fmt"
	"reflect"
	"strings"
	"sync"

	"github.com/hashicorp/terraform-plugin-go/tftypes"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/types/known/timestamppb"
)

// Encode copies a tfprotov6 request into a new message.
func Encode[T any](request *T, messageType protoreflect.MessageType) proto.Message {
	message := messageType.New()
	encodeMessage(reflect.ValueOf(request), message)
	return message.Interface()
}

// Decode copies a message into a new value of the matching tfprotov6 type.
func Decode[T any](message proto.Message) (*T, error) {
	result := new(T)
	return result, decodeMessage(message.ProtoReflect(), reflect.ValueOf(result).Elem())
}

// goNames holds the fields whose Go name is not their protobuf name without underscores.
var goNames = map[protoreflect.Name]string{
	"legacy_type_system":      "UnsafeToUseLegacyTypeSystem",
	"include_resource_object": "IncludeResource",
	"resource_object":         "Resource",
	"diagnostic":              "Diagnostics",
}

type fieldKey struct {
	owner reflect.Type
	name  protoreflect.Name
}

// fieldIndexes remembers, by fieldKey, the index of a struct's field.
var fieldIndexes sync.Map

// goField returns the member of a struct that stands for a protobuf field, or the zero Value.
func goField(owner reflect.Value, field protoreflect.FieldDescriptor) reflect.Value {
	key := fieldKey{owner.Type(), field.Name()}
	known, ok := fieldIndexes.Load(key)
	if !ok {
		member, _ := key.owner.FieldByNameFunc(func(name string) bool {
			return strings.EqualFold(name, strings.ReplaceAll(string(key.name), "_", "")) || name == goNames[key.name]
		})
		known = member.Index
		fieldIndexes.Store(key, known)
	}
	if index, _ := known.([]int); index != nil {
		return owner.FieldByIndex(index)
	}
	return reflect.Value{}
}

// encodeMessage covers what requests hold: scalars, messages, lists of messages and maps of strings.
func encodeMessage(pointer reflect.Value, message protoreflect.Message) {
	if pointer.IsNil() {
		return
	}
	fields := message.Descriptor().Fields()
	for i := range fields.Len() {
		field := fields.Get(i)
		source := goField(pointer.Elem(), field)
		switch {
		case !source.IsValid() || source.IsZero():
		case field.IsMap():
			entries := message.Mutable(field).Map()
			for key, value := range source.Seq2() {
				entries.Set(protoreflect.ValueOfString(key.String()).MapKey(), protoreflect.ValueOfString(value.String()))
			}
		case field.IsList():
			for _, element := range source.Seq2() {
				encodeMessage(element, message.Mutable(field).List().AppendMutable().Message())
			}
		case field.Message() != nil:
			encodeMessage(source, message.Mutable(field).Message())
		default:
			message.Set(field, protoreflect.ValueOf(source.Interface()))
		}
	}
}

// decodeMessage covers what responses hold, but for the maps of schemas, which a Catalog reads.
func decodeMessage(message protoreflect.Message, target reflect.Value) (err error) {
	message.Range(func(field protoreflect.FieldDescriptor, value protoreflect.Value) bool {
		member := goField(target, field)
		switch {
		case !member.IsValid() || field.IsMap():
		case field.IsList():
			list := value.List()
			member.Set(reflect.MakeSlice(member.Type(), list.Len(), list.Len()))
			for i := 0; i < list.Len() && err == nil; i++ {
				err = decodeValue(list.Get(i), member.Index(i))
			}
		default:
			err = decodeValue(value, member)
		}
		return err == nil
	})
	return err
}

func decodeValue(value protoreflect.Value, target reflect.Value) error {
	switch typed := target.Addr().Interface().(type) {
	case **tftypes.AttributePath:
		*typed = decodePath(value.Message())
		return nil
	case *tftypes.Type:
		var err error
		*typed, err = decodeType(value.Bytes())
		return err
	}
	if target.Kind() == reflect.Pointer {
		target.Set(reflect.New(target.Type().Elem()))
		target = target.Elem()
	}
	message, ok := value.Interface().(protoreflect.Message)
	if !ok {
		target.Set(reflect.ValueOf(value.Interface()).Convert(target.Type()))
		return nil
	}
	if timestamp, ok := message.Interface().(*timestamppb.Timestamp); ok {
		target.Set(reflect.ValueOf(timestamp.AsTime()))
		return nil
	}
	return decodeMessage(message, target)
}

func decodePath(path protoreflect.Message) *tftypes.AttributePath {
	var steps []tftypes.AttributePathStep
	list := path.Get(path.Descriptor().Fields().ByName("steps")).List()
	for i := range list.Len() {
		list.Get(i).Message().Range(func(selector protoreflect.FieldDescriptor, value protoreflect.Value) bool {
			switch selector.Name() {
			case "attribute_name":
				steps = append(steps, tftypes.AttributeName(value.String()))
			case "element_key_string":
				steps = append(steps, tftypes.ElementKeyString(value.String()))
			case "element_key_int":
				steps = append(steps, tftypes.ElementKeyInt(value.Int()))
			}
			return true
		})
	}
	return tftypes.NewAttributePathWithSteps(steps)
}

// types remembers parsed types by their JSON. A provider has few distinct ones.
var types sync.Map

func decodeType(encoded []byte) (tftypes.Type, error) {
	known, _ := types.Load(string(encoded))
	if t, ok := known.(tftypes.Type); ok {
		return t, nil
	}
	t, err := tftypes.ParseJSONType(encoded) //nolint:staticcheck // It is meant for the protocol's own implementations.
	if err != nil {
		return nil, fmt.Errorf("the type %.200s is not valid: %w", encoded, err)
	}
	types.Store(string(encoded), t)
	return t, nil
}
