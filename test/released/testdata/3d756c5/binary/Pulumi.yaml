name: live
runtime: yaml
plugins:
  providers:
    - {name: trestle, path: plugins}
packages:
  testprovider:
    source: trestle
    version: 0.1.0
    parameters:
      - ./providers/terraform-provider-testprovider
