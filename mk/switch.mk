# docs/migrating.md describes these targets. STACK is a pattern for the names in test/takeover/stacks.

.PHONY: switch-test switch-record

WITH_PEER = $(if $(PEER),,$(error Give PEER=<a plugin binary>: a linked test provider or an any-provider plugin)) \
	go test -tags peer -count=1 -timeout 60m -v ./test/switch -peer "$$(cd "$$(dirname "$(PEER)")" && pwd)/$$(basename "$(PEER)")"

switch-test:
	$(WITH_PEER) -run '^TestSwitch$$/($(STACK))'

switch-record:
	$(WITH_PEER) -run '^TestRecord$$/($(STACK))'
