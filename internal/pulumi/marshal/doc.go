// Package marshal converts between Pulumi's property values and the engine's cty values, by shape. It is the first step
// on a value's way in (to_terraform.go), and turns the provider's result into outputs on the way back
// (from_terraform.go). walk.go has the one walker of Pulumi's values.
package marshal
