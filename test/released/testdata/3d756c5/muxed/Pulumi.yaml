name: live
runtime: yaml
plugins:
  providers:
    - {name: testprovider, path: plugins}
