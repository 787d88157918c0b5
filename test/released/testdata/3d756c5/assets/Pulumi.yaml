name: live
runtime: yaml
plugins:
  providers:
    - {name: edge, path: plugins}
