terraform {
  required_providers {
    aws        = { source = "registry.terraform.io/hashicorp/aws" }
    postgresql = { source = "registry.terraform.io/hashicorp/postgresql" }
    random     = { source = "registry.terraform.io/hashicorp/random" }
    tls        = { source = "registry.terraform.io/hashicorp/tls" }
  }
}

provider "aws" {
  region      = var.regions["main"]
  max_retries = 3

  default_tags {
    tags = local.tags
  }
}

provider "aws" {
  alias       = "standby"
  region      = var.regions["standby"]
  max_retries = 3
}

provider "postgresql" {
  username = lower("POSTGRES")
  password = var.database_password
}
