package inputs

// UnknownText is what a computed default returns when its value is not known yet. It is the text that stands for an
// unknown value in Terraform's SDK.
const UnknownText = "74D93920-ED26-11E3-AC10-0800200C9A66"
