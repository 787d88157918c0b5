.PHONY: test-sdks

# Compiles generated SDKs. It needs npm and python3, and takes minutes, so CI leaves it out.
test-sdks:
	go test -tags sdks -count=1 -timeout 30m -v -run '^TestSDKsCompile$$' ./pkg/tfgen
