resources:
  versioning:
    type: aws:S3BucketVersioning
    properties:
      bucket: files
      {{- if .owner}}
      expectedBucketOwner: "{{.owner}}"
      {{- end}}
      versioningConfiguration: {status: Enabled}
  greeting:
    type: aws:S3Object
    properties: {bucket: plain, key: greeting, content: hello}
  worker:
    type: aws:IamRole
    properties:
      name: worker
      assumeRolePolicy: '{"Version":"2012-10-17","Statement":[{"Effect":"Allow","Action":"sts:AssumeRole","Principal":{"Service":"ec2.amazonaws.com"} }]}'
  reader:
    type: aws:IamPolicy
    properties:
      name: reader
      policy: '{"Version":"2012-10-17","Statement":[{"Effect":"Allow","Action":"s3:GetObject","Resource":"*"}]}'
  attachment:
    type: aws:IamRolePolicyAttachment
    properties:
      role: ${worker.name}
      policyArn: ${reader.arn}
  firewall:
    type: aws:SecurityGroup
    properties: {name: firewall}
  rule:
    type: aws:SecurityGroupRule
    properties:
      securityGroupId: ${firewall.id}
      type: ingress
      protocol: tcp
      fromPort: 443
      toPort: 443
      cidrBlocks: [{{range .cidrs}}"{{.}}", {{end}}]
