version: "2"

run:
  build-tags: [live, peer, sdks, ports]

linters:
  default: standard
  enable: [depguard, errorlint, gocritic, misspell, revive, unparam]
  disable: [govet] # `make lint` runs go vet itself.
  settings:
    # Imports point down the table in docs/architecture.md. Each rule lists what is above its folder.
    depguard:
      rules:
        anyprovider:
          files: ["**/internal/anyprovider/**", "!$test"]
          deny:
            - pkg: github.com/trestle-iac/trestle/internal/migrate
        server:
          files: ["**/internal/server/**", "!$test"]
          deny:
            - pkg: github.com/trestle-iac/trestle/internal/migrate
            - pkg: github.com/trestle-iac/trestle/internal/anyprovider
        gen:
          files: ["**/internal/gen/**", "!$test"]
          deny:
            - pkg: github.com/trestle-iac/trestle/internal/migrate
            - pkg: github.com/trestle-iac/trestle/internal/anyprovider
            - pkg: github.com/trestle-iac/trestle/internal/server
        pulumi:
          files: ["**/internal/pulumi/**", "!$test"]
          deny:
            - pkg: github.com/trestle-iac/trestle/internal/migrate
            - pkg: github.com/trestle-iac/trestle/internal/anyprovider
            - pkg: github.com/trestle-iac/trestle/internal/server
            - pkg: github.com/trestle-iac/trestle/internal/gen
        terraform:
          files: ["**/internal/terraform/**", "!$test"]
          deny:
            - pkg: github.com/trestle-iac/trestle/internal/migrate
            - pkg: github.com/trestle-iac/trestle/internal/anyprovider
            - pkg: github.com/trestle-iac/trestle/internal/server
            - pkg: github.com/trestle-iac/trestle/internal/gen
            - pkg: github.com/trestle-iac/trestle/internal/pulumi
            - pkg: github.com/pulumi
        adapter:
          files: ["**/internal/adapter/**", "!$test"]
          deny:
            - pkg: github.com/trestle-iac/trestle/internal/migrate
            - pkg: github.com/trestle-iac/trestle/internal/anyprovider
            - pkg: github.com/trestle-iac/trestle/internal/server
            - pkg: github.com/trestle-iac/trestle/internal/gen
            - pkg: github.com/trestle-iac/trestle/internal/pulumi
            - pkg: github.com/trestle-iac/trestle/internal/terraform
            - pkg: github.com/pulumi
        shape:
          files: ["**/internal/shape/**", "!$test"]
          deny:
            - pkg: github.com/trestle-iac/trestle/internal/migrate
            - pkg: github.com/trestle-iac/trestle/internal/anyprovider
            - pkg: github.com/trestle-iac/trestle/internal/server
            - pkg: github.com/trestle-iac/trestle/internal/gen
            - pkg: github.com/trestle-iac/trestle/internal/pulumi
            - pkg: github.com/trestle-iac/trestle/internal/terraform
            - pkg: github.com/trestle-iac/trestle/internal/adapter
        product:
          files: ["**/cmd/**", "**/pkg/**", "**/internal/**", "!**/internal/testing/**", "!**/test/**", "!**/crosstest/**", "!$test"]
          deny:
            - pkg: github.com/trestle-iac/trestle/internal/testing

formatters:
  enable: [gofmt]

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
