terraform {
  required_providers {
    aws = { source = "registry.terraform.io/hashicorp/aws" }
  }
}

variable "vpc" {}
variable "zones" {}

resource "aws_subnet" "zone" {
  for_each          = var.zones
  vpc_id            = var.vpc.id
  availability_zone = each.value
  cidr_block        = cidrsubnet(var.vpc.cidr_block, 8, index(keys(var.zones), each.key))
}
