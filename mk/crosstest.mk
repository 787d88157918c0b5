# docs/fidelity.md describes these targets.

CASES ?= 200
SEED ?= 1
FIRST ?= 0

.PHONY: crosstest crosstest-stacks crosstest-record

crosstest:
	go run ./unstable/crosstest/internal/cmd/crosstest -cases=$(CASES) -seed=$(SEED) -first=$(FIRST)

crosstest-stacks:
	go run ./unstable/crosstest/internal/cmd/stacks -cases=$(CASES) -seed=$(SEED) -first=$(FIRST) $(if $(AMBIGUOUS),-ambiguous)

crosstest-record:
	CROSSTEST_RECORD=1 go test -tags live -count=1 -run '^(TestLiveRecordings|TestExample)' ./unstable/crosstest
