resources:
  explicit:
    type: pulumi:providers:testprovider
    properties:
      directory: {fn::secret: objects}
  # Auto-named, with the provider's defaults left out at three depths.
  site:
    type: testprovider:Distribution
    properties:
      aliases: [b.test, a.test]
      tags: {team_name: edge, "odd.key/x": ""}
      signingKey: hush-signing-key
      origin:
        host: origin.test
        customHeaders: [{name: z, value: last}, {name: a, value: first}]
      cacheRules:
        - {pathPattern: /video/*, allowedMethods: [HEAD, GET], forwardedValues: {headers: [Host]}}
        - {pathPattern: /img/*, ttl: 60, compress: true}
      errorResponses: [{status: 404, page: /404.html}, {status: 500}]
  bare:
    type: testprovider:Distribution
  empty:
    type: testprovider:Distribution
    properties: {comment: "", enabled: false, aliases: [], tags: {}, cacheRules: [], errorResponses: []}
  named:
    type: testprovider:Distribution
    properties:
      name: named
      comment: {fn::secret: hush-comment}
    options:
      provider: ${explicit}
      customTimeouts: {create: 3m, delete: 4m}
  nested:
    type: testprovider:Distribution
    properties:
      comment: ${site.domainName}
      origin:
        host: origin.test
        port: 8443
        customHeaders: [{name: token, value: {fn::secret: hush-header}}]
