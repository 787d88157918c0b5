resource "aws_cloudfront_distribution" "cdn" {
  enabled             = true
  wait_for_deployment = false
  origin {
    origin_id   = "site"
    domain_name = "origin.example.com"
    custom_origin_config {
      http_port              = 80
      https_port             = 443
      origin_protocol_policy = "https-only"
      origin_ssl_protocols   = ["TLSv1.2"]
    }
  }
  default_cache_behavior {
    target_origin_id       = "site"
    viewer_protocol_policy = "redirect-to-https"
    allowed_methods        = ["GET", "HEAD"]
    cached_methods         = ["GET", "HEAD"]
    cache_policy_id        = "cache"
  }
  dynamic "ordered_cache_behavior" {
    for_each = ["/photos/*", "/videos/*"]
    content {
      path_pattern           = ordered_cache_behavior.value
      target_origin_id       = "site"
      viewer_protocol_policy = "redirect-to-https"
      allowed_methods        = ["GET", "HEAD"]
      cached_methods         = ["GET", "HEAD"]
      cache_policy_id        = "cache"
    }
  }
  restrictions {
    geo_restriction { restriction_type = "none" }
  }
  viewer_certificate { cloudfront_default_certificate = true }
}

provider "aws" { max_retries = 3 }

import {
  to = aws_cloudfront_distribution.cdn
  id = "{{.id}}"
}
