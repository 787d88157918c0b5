.PHONY: test-sdks

# Compiles generated SDKs, and the examples in their docs. It needs npm and python3, and takes minutes, so CI leaves it out.
test-sdks:
	go test -tags sdks -count=1 -timeout 30m -v -run '^Test(SDKs|Examples)Compile$$' ./pkg/tfgen ./test/docs
