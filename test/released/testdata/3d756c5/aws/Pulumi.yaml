name: live
runtime: yaml
plugins:
  providers:
    - {name: trestle, path: plugins}
packages:
  aws:
    source: trestle
    version: 0.1.0
    parameters:
      - ./providers/terraform-provider-aws
      - --include
      - aws_vpc,aws_security_group,aws_dynamodb_table,aws_iam_role,aws_ssm_parameter
