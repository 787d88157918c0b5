package info

// JavaScript configures the Node.js SDK.
type JavaScript struct{}

// Python configures the Python SDK.
type Python struct{}

// Golang configures the Go SDK.
type Golang struct{}

// CSharp configures the .NET SDK.
type CSharp struct{}

// Java configures the Java SDK.
type Java struct{}
