package marshal

import "github.com/trestle-iac/trestle/internal/shape"

type (
	// Problem is shape.Problem.
	Problem = shape.Problem
	// Problems is shape.Problems.
	Problems = shape.Problems
)

// PathText is shape.PathText.
var PathText = shape.PathText
