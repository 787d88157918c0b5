name: demo
runtime: yaml
description: A CDN distribution from Trestle's test provider, which keeps its objects in a folder.

plugins:
  providers:
    - name: testprovider
      path: ../../bin

resources:
  site:
    type: testprovider:Distribution
    properties:
      origin:
        host: origin.example.com
      cacheRules:
        - pathPattern: /api/*
          ttl: 0
        - pathPattern: /images/*
          ttl: 600
          compress: true
        - pathPattern: /static/*
          ttl: 3600

outputs:
  domainName: ${site.domainName}
