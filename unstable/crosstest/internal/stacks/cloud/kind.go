package cloud

import (
	"crypto/sha256"
	"fmt"
	"strings"
)

// Kind is a kind of object. The kinds have the same fields, and differ in how the cloud tells objects apart.
type Kind string

// The cloud creates the first three, and refuses to delete them while they are in use. It puts the rest: a create
// overwrites whatever has the same parent and name, and a delete takes whatever has them now.
const (
	// Server has a random ID, and its name need not be unique.
	Server Kind = "server"
	// Role has a random ID and a unique name.
	Role Kind = "role"
	// Bucket has a unique name, which is its ID.
	Bucket Kind = "bucket"
	// Blob has an ID that is made of its parent and its name, like an S3 object.
	Blob Kind = "blob"
	// File has an ID that is a hash of its zone alone, as a local file's is of its content.
	File Kind = "file"
	// Attachment has a random ID that means nothing to the cloud, like an IAM policy attachment.
	Attachment Kind = "attachment"
	// Setting has its zone in its ID but not in its key. A delete only resets it, like the versioning of an S3 bucket.
	Setting Kind = "setting"
)

// Kinds lists them all.
var Kinds = []Kind{Server, Role, Bucket, Blob, File, Attachment, Setting}

// IsPut reports whether a create of this kind overwrites by key.
func (k Kind) IsPut() bool { return k != Server && k != Role && k != Bucket }

// ReadsByID reports whether an ID is enough to find an object. The other kinds need its parent and name.
func (k Kind) ReadsByID() bool { return !k.IsPut() || k == Blob }

// HasUniqueName reports whether the cloud refuses a second object of the same name.
func (k Kind) HasUniqueName() bool { return k == Role || k == Bucket }

func (k Kind) hasRandomID() bool { return k == Server || k == Role || k == Attachment }

// ID returns the ID of the nth object, counting from 1, that is created under that name.
func (k Kind) ID(f Fields, nth int) string {
	switch k {
	case Bucket:
		return f.Name
	case Blob:
		return f.key()
	case File:
		return digest(f.Zone)
	case Setting:
		return f.key() + "," + f.Zone
	}
	return "i-" + digest(fmt.Sprint(f.Name, " ", nth))
}

func digest(text string) string {
	sum := sha256.Sum256([]byte(text))
	return fmt.Sprintf("%x", sum[:8])
}

// Library says how a resource type is written.
type Library string

// The libraries.
const (
	SDKv2     Library = "sdk"
	Framework Library = "fw"
	// Successor is a Framework type that takes the state of the other two through MoveState. It calls the note a remark.
	Successor Library = "next"
)

// ProviderName begins the name of every type.
const ProviderName = "cross"

// Type is a Terraform resource type.
type Type struct {
	Kind    Kind
	Library Library
}

// Types lists every type of the provider.
func Types() []Type {
	var types []Type
	for _, kind := range Kinds {
		types = append(types, Type{kind, SDKv2}, Type{kind, Framework}, Type{kind, Successor})
	}
	return types
}

// String returns the type's name in Terraform.
func (t Type) String() string {
	return strings.Join([]string{ProviderName, string(t.Library), string(t.Kind)}, "_")
}

// NameAttribute is the attribute that holds the name. A package auto-names only one that is called "name".
func (t Type) NameAttribute() string {
	if t.Kind.IsPut() {
		return "key"
	}
	return "name"
}

// NoteAttribute is the attribute that holds the note.
func (t Type) NoteAttribute() string {
	if t.Library == Successor {
		return "remark"
	}
	return "note"
}
