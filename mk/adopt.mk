.PHONY: test-adopted-programs

test-sdks: test-adopted-programs

# Compiles and previews the programs that `trestle adopt` writes. It needs `make tools`, npm and python3.
test-adopted-programs:
	go test -tags sdks -count=1 -timeout 30m -v -run '^TestAdoptedProgramsCompile$$' ./test/estate
