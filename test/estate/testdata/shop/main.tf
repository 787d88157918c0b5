module "network" {
  source = "./modules/network"
  cidr   = "10.0.0.0/16"
  zones  = { a = "us-east-1a", "b.2 \"x\"" = "us-east-1b" }
}

module "standby_network" {
  source    = "./modules/network"
  providers = { aws = aws.standby }
  cidr      = "10.1.0.0/16"
  zones     = { a = "eu-west-1a" }
}

module "app" {
  source   = "./modules/app"
  for_each = toset(["cart", "search"])
  name     = "${var.name}-${each.key}"
  vpc_id   = module.network.vpc_id
}

resource "random_password" "database" {
  length  = 24
  special = false
}

resource "random_pet" "release" {
  length = var.pet_length

  lifecycle {
    create_before_destroy = true
  }
}

resource "tls_private_key" "site" {
  algorithm   = "ECDSA"
  ecdsa_curve = "P256"
}

resource "tls_self_signed_cert" "site" {
  private_key_pem       = tls_private_key.site.private_key_pem
  validity_period_hours = 8760
  allowed_uses          = ["server_auth"]

  subject {
    common_name = "shop.example.test"
  }
}

resource "postgresql_role" "owner" {
  name             = "shop_owner"
  login            = true
  password         = random_password.database.result
  connection_limit = var.connection_limit
}

resource "postgresql_database" "shop" {
  name  = "shop"
  owner = postgresql_role.owner.name
}

resource "postgresql_role" "reader" {
  count = 2
  name  = "shop_reader_${count.index}"
}

# A grant has no importer.
resource "postgresql_grant" "reader" {
  count       = 2
  database    = postgresql_database.shop.name
  role        = postgresql_role.reader[count.index].name
  object_type = "database"
  privileges  = ["CONNECT"]
}

resource "aws_ssm_parameter" "database_url" {
  name  = "/shop/database-url"
  type  = "SecureString"
  value = "postgres://app:${random_password.database.result}@db.example.test/shop"
}

resource "aws_ssm_parameter" "token" {
  name  = "/shop/token"
  type  = "SecureString"
  value = var.api_token
}

resource "aws_ssm_parameter" "banner" {
  name           = "/shop/banner"
  type           = "String"
  insecure_value = "Costs $$5, or $${price} `now`: 100%{if true}%{endif}% \"off\" \\o/ {a}\n'''\"\"\"\ttrue é"
  depends_on     = [aws_dynamodb_table.orders]

  tags = { "fn::open" = "no", "cost.centre" = "7", touched = "never" }

  lifecycle {
    ignore_changes = [tags["touched"], description]
  }
}

resource "aws_dynamodb_table" "orders" {
  name         = "orders"
  billing_mode = "PAY_PER_REQUEST"
  hash_key     = "id"

  attribute {
    name = "id"
    type = "S"
  }

  lifecycle {
    prevent_destroy = true
  }
}

output "vpc_id" {
  value = module.network.vpc_id
}

output "topics" {
  value = { for name, app in module.app : name => app.topic }
}

output "database_password" {
  value     = random_password.database.result
  sensitive = true
}
