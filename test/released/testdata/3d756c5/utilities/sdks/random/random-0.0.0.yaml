packageDeclarationVersion: 1
name: trestle
version: 0.1.0
parameterization:
    name: random
    version: 0.0.0
    value: eyJsb2NhbCI6eyJwYXRoIjoiLi9wcm92aWRlcnMvdGVycmFmb3JtLXByb3ZpZGVyLXJhbmRvbSJ9fQ==
