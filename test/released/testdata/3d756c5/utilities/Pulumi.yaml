name: live
runtime: yaml
plugins:
  providers:
    - {name: trestle, path: plugins}
packages:
  tls:
    source: trestle
    version: 0.1.0
    parameters:
      - ./providers/terraform-provider-tls
  local:
    source: trestle
    version: 0.1.0
    parameters:
      - ./providers/terraform-provider-local
  time:
    source: trestle
    version: 0.1.0
    parameters:
      - ./providers/terraform-provider-time
  random:
    source: trestle
    version: 0.1.0
    parameters:
      - ./providers/terraform-provider-random
