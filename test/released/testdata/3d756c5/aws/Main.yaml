resources:
  explicit:
    type: pulumi:providers:aws
    properties:
      accessKey: moto
      secretKey: {fn::secret: hush-secret-key}
      maxRetries: 3
      skipRegionValidation: true
      defaultTags: [{tags: {owner_name: "r&d"}}]
  network:
    type: aws:Vpc
    properties:
      cidrBlock: 10.0.0.0/16
      tags: {team_name: edge}
    options: {provider: "${explicit}"}
  guard:
    type: aws:SecurityGroup
    properties:
      vpcId: ${network.id}
      ingresses:
        - {protocol: tcp, fromPort: 443, toPort: 443, cidrBlocks: [10.0.0.0/8]}
        - {protocol: tcp, fromPort: 22, toPort: 22, cidrBlocks: [10.1.0.0/16]}
  orders:
    type: aws:DynamodbTable
    properties:
      billingMode: PAY_PER_REQUEST
      hashKey: pk
      rangeKey: at
      attributes: [{name: pk, type: S}, {name: at, type: "N"}]
  role:
    type: aws:IamRole
    properties:
      namePrefix: role-
      assumeRolePolicy: '{"Version": "2012-10-17", "Statement": [{"Effect": "Allow", "Action": "sts:AssumeRole", "Principal": {"Service": "ec2.amazonaws.com"}}]}'
  key:
    type: aws:SsmParameter
    properties: {type: SecureString, value: hush-first}
