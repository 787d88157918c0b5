package tfbridge

import "github.com/trestle-iac/trestle/pkg/tfbridge/info"

type (
	// DocRuleInfo changes how a provider's pages are read.
	DocRuleInfo = info.DocRule
	// DocsEdit edits the text of upstream pages before they are parsed.
	DocsEdit = info.DocsEdit
)
