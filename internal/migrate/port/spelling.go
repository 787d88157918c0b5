package port

import "github.com/trestle-iac/trestle/internal/migrate/gomod"

const (
	bridge  = "github.com/pulumi/pulumi-terraform-bridge"
	sdkFork = "github.com/pulumi/terraform-plugin-sdk/v2"
	public  = gomod.Path + "/pkg/"
	shim    = public + "compat/shim"
)

// packages maps the bridge's packages to Trestle's. Each has the name of the one it replaces.
var packages = map[string]string{
	bridge + "/v3/pkg/tfbridge":                      public + "tfbridge",
	bridge + "/v3/pkg/tfbridge/info":                 public + "tfbridge/info",
	bridge + "/v3/pkg/tfbridge/log":                  public + "tfbridge/log",
	bridge + "/v3/pkg/tfbridge/tokens":               public + "tfbridge/tokens",
	bridge + "/v3/pkg/tfbridge/tokens/fallbackstrat": public + "tfbridge/tokens/fallbackstrat",
	bridge + "/v3/pkg/tfgen":                         public + "tfgen",
	bridge + "/v3/pkg/tfshim":                        shim,
	bridge + "/v3/pkg/tfshim/sdk-v2":                 public + "compat/sdkv2",
	bridge + "/v3/pkg/tfshim/walk":                   public + "compat/walk",
	bridge + "/v3/pkg/pf/tfbridge":                   public + "compat/pf/tfbridge",
	bridge + "/v3/pkg/pf/tfgen":                      public + "compat/pf/tfgen",
	bridge + "/pf/tfbridge":                          public + "compat/pf/tfbridge",
	bridge + "/pf/tfgen":                             public + "compat/pf/tfgen",
}

const alwaysOn = "it is always on in Trestle"

// needless holds the fields that the port removes, each with the reason.
var needless = map[string]string{
	"info.Provider.EnableAccurateBridgePreview":                  alwaysOn,
	"info.Provider.EnableAccuratePFBridgePreview":                alwaysOn,
	"info.Provider.EnableRawStateDelta":                          alwaysOn,
	"info.Provider.NoDanglingReferences":                         alwaysOn,
	"info.Golang.GenerateExtraInputTypes":                        alwaysOn,
	"info.Provider.GenerateRuntimeMetadata":                      "Trestle reads bridge-metadata.json itself, a resource at a time",
	"info.Provider.SkipValidateProviderConfigForPluginFramework": "Trestle validates a configuration as Terraform does",
	"info.Resource.IDFields":                                     "Pulumi's bridge does not read it either",
	"info.Python.UsesIOClasses":                                  "Pulumi's bridge does not read it either",
	"info.AssetTranslation.HashField":                            "Pulumi's bridge does not fill that field in either",
}

// advice says what to use in place of something that Trestle lacks.
var advice = map[string]string{
	bridge + "/v3/pkg/tfshim/sdk-v1": "run an SDKv1 provider's binary, with pkg/tfshim/binary",
	bridge + "/v3/pkg/tfshim/schema": "describe a field with a tfshim.Field",
	"info.Provider.MuxWith":          "wrap the server that tfbridge.NewProvider returns",
	"info.Provider.ExtraFunctions":   "add them in SchemaPostProcessor",
	"info.Schema.OmitType":           "remove the type in SchemaPostProcessor",
	"info.Schema.Removed":            "use Omit",
	"info.Alias.Name":                "use the aliases option in programs",
	"info.Alias.Project":             "use the aliases option in programs",
	"info.Strategy.Ignore":           "use IgnoreMappings",
	"tfbridge.MakeTerraformInputs":   "use pkg/convert",
	"tfbridge.DelegateIDProperty":    "use DelegateIDField, or write a ComputeID",
	"tfbridge.MissingIDComputeID":    `remove it, since a resource with no ID gets "missing ID"`,
}

// lacking returns the note on something that Trestle does not have.
func lacking(name string) string {
	switch {
	case needless[name] != "":
		return "remove this use of " + name + ": " + needless[name]
	case advice[name] != "":
		return "Trestle has no " + name + "; " + advice[name]
	}
	return "Trestle has no " + name
}

// viewMethods are the methods of the bridge's provider that shim.Of supplies.
var viewMethods = []string{
	"tfshim.Provider.ResourcesMap", "tfshim.Provider.DataSourcesMap", "tfshim.Provider.Meta", "tfshim.Provider.Refresh",
}
