resources:
  site:
    type: testprovider:Distribution
    properties:
      tags: {team_name: edge}
      signingKey: hush-signing-key
      origin: {host: origin.test}
      cacheRules:
        - {pathPattern: /video/*, allowedMethods: [HEAD, GET], forwardedValues: {headers: [Host]}}
        - {pathPattern: /img/*, ttl: 60}
  bare:
    type: testprovider:Distribution
  router:
    type: testprovider:Worker
    properties:
      script: first()
      settings: {snake_case: 1, camelCase: [a, b], mixed: [1, x]}
      limits: {memoryMb: 128}
      routes: [{pattern: /z/*, priority: 2}, {pattern: /a/*}]
      bindings:
        main_db: {serviceUrl: "db://main", password: hush-binding}
      logging: {sampleRate: 0.1}
      timeouts: {create: 5m, update: 6m}
  signed:
    type: testprovider:Worker
    properties: {script: signed(), deployKey: hush-deploy-key}
  # It has no id.
  colour:
    type: testprovider:Variable
    properties: {key: colour, value: blue}
