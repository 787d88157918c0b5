package info

// JavaScript configures the Node.js SDK.
type JavaScript struct {
	// PackageName is the name on npm. It defaults to @pulumi/NAME.
	PackageName string `json:"packageName,omitempty"`
	// The dependencies, the resolutions and the version of TypeScript go into package.json.
	Dependencies      map[string]string `json:"dependencies,omitempty"`
	DevDependencies   map[string]string `json:"devDependencies,omitempty"`
	PeerDependencies  map[string]string `json:"peerDependencies,omitempty"`
	Resolutions       map[string]string `json:"resolutions,omitempty"`
	TypeScriptVersion string            `json:"typescriptVersion,omitempty"`
	// UseTypeOnlyReferences writes "import type" where it can.
	UseTypeOnlyReferences bool `json:"useTypeOnlyReferences,omitempty"`
	// RespectSchemaVersion gives the SDK the schema's version, in place of a placeholder.
	RespectSchemaVersion bool     `json:"respectSchemaVersion,omitempty"`
	Overlay              *Overlay `json:"-"`
}

// Python configures the Python SDK.
type Python struct {
	// PackageName is the name on PyPI. It defaults to pulumi_NAME.
	PackageName string `json:"packageName,omitempty"`
	// Requires maps each dependency to its version constraint.
	Requires map[string]string `json:"requires,omitempty"`
	// PythonRequires constrains the version of Python itself.
	PythonRequires string `json:"pythonRequires,omitempty"`
	// PyProject, when enabled, writes pyproject.toml in place of setup.py.
	PyProject  struct{ Enabled bool } `json:"-"`
	InputTypes PythonInputType        `json:"inputTypes,omitempty"`
	// RespectSchemaVersion gives the SDK the schema's version, in place of a placeholder.
	RespectSchemaVersion bool `json:"respectSchemaVersion,omitempty"`
	// Overlay's paths start inside the Python package's folder.
	Overlay *Overlay `json:"-"`
}

// PythonInputType says how a Python program may write nested inputs.
type PythonInputType string

// The forms of nested input. The default is both.
const (
	PythonInputTypeClasses         PythonInputType = "classes"
	PythonInputTypeClassesAndDicts PythonInputType = "classes-and-dicts"
)

// Golang configures the Go SDK.
type Golang struct {
	// ImportBasePath is the import path of the SDK's root package.
	ImportBasePath string `json:"importBasePath,omitempty"`
	// ModulePath is the path of the SDK's module, where that is not the folder above the root package.
	ModulePath string `json:"modulePath,omitempty"`
	// RootPackageName names the root package, whose files then stand at the top of the SDK's folder.
	RootPackageName string `json:"rootPackageName,omitempty"`
	// GenerateResourceContainerTypes adds array and map types for each resource.
	GenerateResourceContainerTypes bool `json:"generateResourceContainerTypes,omitempty"`
	// RespectSchemaVersion gives the SDK the schema's version.
	RespectSchemaVersion bool     `json:"respectSchemaVersion,omitempty"`
	Overlay              *Overlay `json:"-"`
}

// CSharp configures the .NET SDK.
type CSharp struct {
	// PackageReferences maps each NuGet dependency to its version.
	PackageReferences map[string]string `json:"packageReferences,omitempty"`
	// Namespaces maps the package's name, and each module's, to a C# namespace.
	Namespaces map[string]string `json:"namespaces,omitempty"`
	// RootNamespace holds the package's namespace. It defaults to Pulumi.
	RootNamespace string `json:"rootNamespace,omitempty"`
	// RespectSchemaVersion gives the SDK the schema's version.
	RespectSchemaVersion bool     `json:"respectSchemaVersion,omitempty"`
	Overlay              *Overlay `json:"-"`
}

// Java configures the Java SDK.
type Java struct {
	// BasePackage holds the SDK's packages. It defaults to com.pulumi.
	BasePackage string `json:"basePackage,omitempty"`
	// BuildFiles is "gradle" to generate a build file, or empty.
	BuildFiles string `json:"buildFiles,omitempty"`
	// Packages maps each module to a Java package.
	Packages map[string]string `json:"packages,omitempty"`
	// Dependencies maps each Maven artifact to its version.
	Dependencies map[string]string `json:"dependencies,omitempty"`
	Overlay      *Overlay          `json:"-"`
}

// Overlay lists the hand-written files of an SDK. They live in the SDK's folder, and generation keeps and exports them.
type Overlay struct {
	// DestFiles are paths from this folder.
	DestFiles []string
	// Modules holds the overlays of subfolders.
	Modules map[string]*Overlay
}
