package anyprovider

// These are set in a release's build, with the linker's -X flag.
var (
	// Version is Trestle's own.
	Version = "0.1.0"
	// DownloadURL is where Pulumi can fetch the plugin's archives, or empty.
	DownloadURL = ""
)

// pluginName is the name of the plugin, unless its file has been given another.
const pluginName = "trestle"
