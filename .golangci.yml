version: "2"

run:
  build-tags: [live, peer, sdks]

linters:
  default: standard
  enable: [errorlint, gocritic, misspell, revive, unparam]
  disable: [govet] # `make lint` runs go vet itself.

formatters:
  enable: [gofmt]

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
