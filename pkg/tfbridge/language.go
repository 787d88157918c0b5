package tfbridge

import "github.com/trestle-iac/trestle/pkg/tfbridge/info"

type (
	// JavaScriptInfo configures the Node.js SDK.
	JavaScriptInfo = info.JavaScript
	// PythonInfo configures the Python SDK.
	PythonInfo = info.Python
	// GolangInfo configures the Go SDK.
	GolangInfo = info.Golang
	// CSharpInfo configures the .NET SDK.
	CSharpInfo = info.CSharp
	// JavaInfo configures the Java SDK.
	JavaInfo = info.Java
	// OverlayInfo lists the hand-written files of an SDK.
	OverlayInfo = info.Overlay
	// PythonInputType says how a Python program may write nested inputs.
	PythonInputType = info.PythonInputType
)

// The forms of nested input in Python. The default is both.
const (
	PythonInputTypeClasses         = info.PythonInputTypeClasses
	PythonInputTypeClassesAndDicts = info.PythonInputTypeClassesAndDicts
)
