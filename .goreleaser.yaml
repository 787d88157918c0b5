# `make release` runs this. docs/releasing.md describes it.
version: 2
project_name: trestle

builds:
  - &build
    id: plugin
    main: ./cmd/pulumi-resource-trestle
    binary: pulumi-resource-trestle
    goos: [linux, darwin, windows]
    goarch: [amd64, arm64]
    env: [CGO_ENABLED=0]
    flags: [-trimpath]
    mod_timestamp: "{{ .CommitTimestamp }}"
    ldflags:
      - -s -w
      - -X github.com/trestle-iac/trestle/internal/anyprovider.Version={{ .Version }}
      - -X github.com/trestle-iac/trestle/internal/anyprovider.DownloadURL={{ .Env.DOWNLOAD_URL }}
  - <<: *build
    id: tool
    main: ./cmd/trestle
    binary: trestle

# Pulumi asks for the plugin's archive by this name, and takes only .tar.gz, on Windows too.
archives:
  - id: plugin
    ids: [plugin]
    name_template: "pulumi-resource-trestle-v{{ .Version }}-{{ .Os }}-{{ .Arch }}"
    formats: [tar.gz]
    files: [LICENSE]
  - id: tool
    ids: [tool]
    name_template: "trestle-v{{ .Version }}-{{ .Os }}-{{ .Arch }}"
    formats: [tar.gz]
    files: [LICENSE]

checksum:
  name_template: "trestle_{{ .Version }}_checksums.txt"

changelog:
  disable: true
release:
  disable: true
