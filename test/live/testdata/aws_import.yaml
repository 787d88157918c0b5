resources:
  network:
    type: aws:Vpc
    properties:
      cidrBlock: 10.7.0.0/16
      enableDnsHostnames: true
      enableDnsSupport: false
      tags: {team_name: edge}
  firewall:
    type: aws:SecurityGroup
    properties:
      namePrefix: web-
      vpcId: ${network.id}
      ingresses:
        - {protocol: tcp, fromPort: 443, toPort: 443, cidrBlocks: [10.0.0.0/8], description: web}
        - {protocol: icmp, fromPort: 0, toPort: 0, self: true}
      egresses:
        - {protocol: "-1", fromPort: 0, toPort: 0, cidrBlocks: [0.0.0.0/0]}
  files:
    type: aws:S3Bucket
    properties:
      bucket: files-of-edge
      objectLockEnabled: true
  role:
    type: aws:IamRole
    properties:
      name: runner
      assumeRolePolicy: '{"Version":"2012-10-17","Statement":[{"Effect":"Allow","Action":"sts:AssumeRole","Principal":{"Service":"lambda.amazonaws.com"}}]}'
  handler:
    type: aws:LambdaFunction
    properties:
      functionName: handler
      role: ${role.arn}
      runtime: python3.12
      handler: main.handle
      filename: code.zip
      memorySize: 256
      environment: {variables: {LOG_LEVEL: debug}}
