package tfshim

import "github.com/hashicorp/terraform-plugin-go/tfprotov6"

// ActionRunner is a Provider that may have actions. No other Provider is asked for the category Actions.
type ActionRunner interface {
	tfprotov6.ActionServer
}
