encryptionsalt: v1:9Wtwt/2qHu8=:v1:JM2240KXQYcH3uck:yBdAOes5X2CGR6ve385oa8WpzXhKcw==
config:
  aws:maxRetries: "3"
  aws:accessKey: moto
  aws:secretKey:
    secure: v1:TIqYvgDwiDv0+knf:zhpdiHg0ScZEnxjOVmz5yE6yfkgw5QuFTHEq
