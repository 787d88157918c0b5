package program

import (
	"crypto/md5"
	"crypto/sha256"
	"errors"
	"fmt"
	"math/big"
	"net/netip"
	"net/url"
	"path"
	"strings"

	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/function"
	"github.com/zclconf/go-cty/cty/function/stdlib"
)

// pureFunctions are worked out at once if their arguments are known. PCL has few functions of its own.
var pureFunctions = map[string]function.Function{
	"abs": stdlib.AbsoluteFunc, "ceil": stdlib.CeilFunc, "chomp": stdlib.ChompFunc, "chunklist": stdlib.ChunklistFunc,
	"coalescelist": stdlib.CoalesceListFunc, "compact": stdlib.CompactFunc, "concat": stdlib.ConcatFunc,
	"contains": stdlib.ContainsFunc, "csvdecode": stdlib.CSVDecodeFunc, "distinct": stdlib.DistinctFunc,
	"element": stdlib.ElementFunc, "flatten": stdlib.FlattenFunc, "floor": stdlib.FloorFunc, "format": stdlib.FormatFunc,
	"formatdate": stdlib.FormatDateFunc, "formatlist": stdlib.FormatListFunc, "indent": stdlib.IndentFunc,
	"join": stdlib.JoinFunc, "jsondecode": stdlib.JSONDecodeFunc, "keys": stdlib.KeysFunc, "lower": stdlib.LowerFunc,
	"max": stdlib.MaxFunc, "merge": stdlib.MergeFunc, "min": stdlib.MinFunc, "parseint": stdlib.ParseIntFunc,
	"pow": stdlib.PowFunc, "range": stdlib.RangeFunc, "regex": stdlib.RegexFunc, "regexall": stdlib.RegexAllFunc,
	"reverse": stdlib.ReverseListFunc, "slice": stdlib.SliceFunc, "sort": stdlib.SortFunc, "split": stdlib.SplitFunc,
	"substr": stdlib.SubstrFunc, "timeadd": stdlib.TimeAddFunc, "title": stdlib.TitleFunc, "trim": stdlib.TrimFunc,
	"trimprefix": stdlib.TrimPrefixFunc, "trimspace": stdlib.TrimSpaceFunc, "trimsuffix": stdlib.TrimSuffixFunc,
	"upper": stdlib.UpperFunc, "values": stdlib.ValuesFunc, "zipmap": stdlib.ZipmapFunc,
	"setintersection": stdlib.SetIntersectionFunc, "setproduct": stdlib.SetProductFunc, "setsubtract": stdlib.SetSubtractFunc,
	"setunion": stdlib.SetUnionFunc, "signum": stdlib.SignumFunc, "strrev": stdlib.ReverseFunc,

	"basename": textFunction(path.Base), "dirname": textFunction(path.Dir), "urlencode": textFunction(url.QueryEscape),
	"md5":        textFunction(func(text string) string { return fmt.Sprintf("%x", md5.Sum([]byte(text))) }),
	"sha256":     textFunction(func(text string) string { return fmt.Sprintf("%x", sha256.Sum256([]byte(text))) }),
	"startswith": textTest(strings.HasPrefix), "endswith": textTest(strings.HasSuffix), "strcontains": textTest(strings.Contains),
	"cidrsubnet": newFunction(cty.String, cidrSubnet, cty.String, cty.Number, cty.Number),
	"cidrhost":   newFunction(cty.String, cidrHost, cty.String, cty.Number),
}

func newFunction(result cty.Type, call func([]cty.Value) (cty.Value, error), parameters ...cty.Type) function.Function {
	spec := &function.Spec{
		Type: function.StaticReturnType(result),
		Impl: func(arguments []cty.Value, _ cty.Type) (cty.Value, error) { return call(arguments) },
	}
	for _, t := range parameters {
		spec.Params = append(spec.Params, function.Parameter{Type: t})
	}
	return function.New(spec)
}

func textFunction(f func(string) string) function.Function {
	return newFunction(cty.String, func(arguments []cty.Value) (cty.Value, error) {
		return cty.StringVal(f(arguments[0].AsString())), nil
	}, cty.String)
}

func textTest(f func(text, part string) bool) function.Function {
	return newFunction(cty.Bool, func(arguments []cty.Value) (cty.Value, error) {
		return cty.BoolVal(f(arguments[0].AsString(), arguments[1].AsString())), nil
	}, cty.String, cty.String)
}

func cidrSubnet(arguments []cty.Value) (cty.Value, error) {
	network, err := netip.ParsePrefix(arguments[0].AsString())
	if err != nil {
		return cty.NilVal, err
	}
	extraBits, _ := arguments[1].AsBigFloat().Int64()
	subnet, err := nthSubnet(network, extraBits, arguments[2])
	return cty.StringVal(subnet.String()), err
}

func cidrHost(arguments []cty.Value) (cty.Value, error) {
	network, err := netip.ParsePrefix(arguments[0].AsString())
	if err != nil {
		return cty.NilVal, err
	}
	host, err := nthSubnet(network, int64(network.Addr().BitLen()-network.Bits()), arguments[1])
	return cty.StringVal(host.Addr().String()), err
}

// nthSubnet returns one of the networks whose prefixes are longer than a network's by some bits.
func nthSubnet(network netip.Prefix, extraBits int64, index cty.Value) (netip.Prefix, error) {
	number, _ := index.AsBigFloat().Int(nil)
	hostBits := int64(network.Addr().BitLen()-network.Bits()) - extraBits
	if extraBits < 0 || hostBits < 0 || number.Sign() < 0 || int64(number.BitLen()) > extraBits {
		return netip.Prefix{}, errors.New("the number is outside the network")
	}
	bytes := network.Masked().Addr().AsSlice()
	number.Lsh(number, uint(hostBits)).Or(number, new(big.Int).SetBytes(bytes)).FillBytes(bytes)
	address, _ := netip.AddrFromSlice(bytes)
	return netip.PrefixFrom(address, network.Bits()+int(extraBits)), nil
}
