terraform {
  required_providers {
    random = { source = "registry.terraform.io/hashicorp/random" }
    time   = { source = "registry.terraform.io/hashicorp/time" }
    tls    = { source = "registry.terraform.io/hashicorp/tls" }
  }
}

locals {
  texts = [
    "$${a} $$$${b} $$ $", "%%{c} %d {d} {{e}}", "`f` \\ \\n \"g\" '''\"\"\"", "one\ntwo $${h} \\ `i` \"\"\"\n", "  lead\r\n\ttrail \n\n",
    "*/ // # --", "é 😀 \u2028 \u0007", "", "true", "null", "0o7", "1e3", "~", "2001-01-01", "- a: b",
  ]
}

resource "random_pet" "class" {
  for_each = toset(["", "a-b", "a b", "a::b", "$${x}", "\"\n", "é", "0"])
  keepers  = { (each.key) = "key" }
}

resource "random_pet" "texts" {
  prefix  = "p"
  keepers = { for i, text in local.texts : "t${i}" => text }
}

resource "random_id" "around" {
  byte_length = 2
  keepers     = { for i, text in local.texts : "t${i}" => "${text} ${random_pet.texts.id} $${j} ${text}" }
}

resource "random_id" "function" {
  byte_length = 2
  prefix      = "f-"
  keepers     = { "fn::toJSON" = "just a key" }
}

resource "random_shuffle" "order" {
  input = ["first", "second"]
}

resource "random_integer" "port" {
  min = -5
  max = sensitive(4242)
}

resource "random_string" "uses" {
  length           = random_pet.texts.length
  special          = sensitive(false)
  override_special = random_pet.texts.prefix
  keepers          = { first = random_shuffle.order.result[0], entry = random_pet.texts.keepers["t0"], dollar = format("$%s", random_id.function.hex) }
}

resource "random_uuid" "hidden" {
  keepers = sensitive({ hush-key = "hush-value" })

  lifecycle {
    ignore_changes = all
  }
}

resource "random_uuid" "partly" {
  keepers = { plain = "shown", secret = sensitive("hush-line\n"), wrapped = sensitive(random_pet.texts.id), "a.b" = "c" }

  lifecycle {
    ignore_changes = [keepers["a.b"]]
  }
}

# The host of a YAML program parses each text in the stack's configuration that it can.
resource "random_pet" "retyped" {
  keepers = {
    for i, text in [jsonencode({ hush-json = 1 }), "1.50", "T", "null", "\"hush-quoted\""] : "t${i}" => sensitive(text)
  }
}

resource "random_password" "sparse" {
  length  = 8
  keepers = { set = "yes", unset = null }
}

# Terraform does not hold the output sensitive.
resource "terraform_data" "carrier" {
  input = sensitive("hush-carried")
}

resource "random_pet" "copies" {
  keepers = { same = terraform_data.carrier.output, derived = "${trimspace(terraform_data.carrier.output)}s" }
}

resource "time_static" "now" {}

# A setting comes from a resource. Only a data source would use this proxy.
provider "tls" {
  proxy {
    url      = "http://localhost"
    username = "user-${random_pet.texts.id}"
    password = "hush-proxy"
  }
}

resource "tls_private_key" "key" {
  algorithm = "ED25519"
}

output "nested" {
  value = { pet_id = random_pet.texts.id, list = [1, "two", null, time_static.now.rfc3339], set = toset(["b", "a"]) }
}

output "map_of_objects" {
  value = { a = { x = 1, y = "s" } }
}

output "list_of_objects" {
  value = [{ x = 1, y = "s" }]
}

output "lists" {
  value = { a = ["s"], b = [random_pet.texts.id] }
}

output "ids" {
  value = [[random_pet.texts.id]]
}

output "deep" {
  value = { a = { b = { c = { d = [["s"]] } } } }
}

output "whole" {
  value = random_id.function
}

output "import" {
  value     = { token = "hush-output", key = tls_private_key.key.private_key_pem }
  sensitive = true
}

resource "terraform_data" "marker" {
  input            = { pet = random_pet.texts.id, zones = tolist(["a", "b"]), sizes = toset([2, 1]) }
  triggers_replace = [random_id.function.hex, 1.5]
}
