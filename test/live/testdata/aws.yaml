resources:
  network:
    type: aws:Vpc
    properties:
      cidrBlock: 10.0.0.0/16
      tags: {team_name: {{.team}}}
  firewall:
    type: aws:SecurityGroup
    properties:
      vpcId: ${network.id}
      ingresses:
        - {protocol: tcp, fromPort: 22, toPort: 22, cidrBlocks: [10.1.0.0/16]}
        - {protocol: tcp, fromPort: {{.port}}, toPort: {{.port}}, cidrBlocks: [10.0.0.0/8]}
  orders:
    type: aws:DynamodbTable
    properties:
      hashKey: order
      readCapacity: 1
      writeCapacity: 1
      attributes:
        - {name: order, type: S}
        - {name: customer, type: S}
      globalSecondaryIndices:
        - name: by-customer
          keySchemas: [{attributeName: customer, keyType: HASH}]
          projectionType: ALL
          readCapacity: {{.capacity}}
          writeCapacity: 1
  worker:
    type: aws:IamRole
    properties:
      namePrefix: worker-
      assumeRolePolicy:
        fn::toJSON:
          Version: "2012-10-17"
          Statement:
            - {Effect: Allow, Action: "sts:AssumeRole", Principal: {Service: {{.service}}}}
  cdn:
    type: aws:CloudfrontDistribution
    properties:
      enabled: true
      waitForDeployment: false
      origins:
        - originId: site
          domainName: origin.example.com
          customOriginConfig: {httpPort: 80, httpsPort: 443, originProtocolPolicy: https-only, originSslProtocols: [TLSv1.2]}
      defaultCacheBehavior:
{{- template "behavior" .}}
      orderedCacheBehaviors:
{{- range .paths}}
        - pathPattern: {{.}}
{{- template "behavior" $}}
{{- end}}
      restrictions: {geoRestriction: {restrictionType: none}}
      viewerCertificate: {cloudfrontDefaultCertificate: true, sslSupportMethod: sni-only}
outputs:
  network: ${network.id}
  firewall: ${firewall.id}
  orders: ${orders.id}
  worker: ${worker.id}
  cdn: ${cdn.id}
{{- define "behavior"}}
          targetOriginId: site
          viewerProtocolPolicy: {{.protocols}}
          allowedMethods: [GET, HEAD]
          cachedMethods: [GET, HEAD]
          forwardedValues: {queryString: false, cookies: {forward: none}}
          # moto reads an absent policy back as "None", which no plan could settle.
          cachePolicyId: cache
          originRequestPolicyId: request
          responseHeadersPolicyId: response
{{- end}}
