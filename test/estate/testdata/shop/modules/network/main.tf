terraform {
  required_providers {
    aws = { source = "registry.terraform.io/hashicorp/aws" }
  }
}

variable "cidr" {}
variable "zones" {}

resource "aws_vpc" "this" {
  cidr_block = var.cidr
}

resource "aws_internet_gateway" "this" {
  vpc_id = aws_vpc.this.id
}

module "subnets" {
  source = "./subnets"
  vpc    = aws_vpc.this
  zones  = var.zones
}

output "vpc_id" {
  value = aws_vpc.this.id
}
