variable "name" {
  type = string
}

variable "regions" {
  type    = map(string)
  default = { main = "us-east-1", standby = "eu-west-1" }
}

variable "database_password" {
  type      = string
  sensitive = true
}

variable "api_token" {
  type      = string
  sensitive = true
}

variable "connection_limit" {
  type    = number
  default = 5
}

variable "pet_length" {
  type    = number
  default = 2
}

locals {
  tags = { estate = var.name, owner = format("%s-team", var.name) }
}
