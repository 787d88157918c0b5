packageDeclarationVersion: 1
name: trestle
version: 0.1.0
parameterization:
    name: aws
    version: 0.0.0
    value: eyJsb2NhbCI6eyJwYXRoIjoiLi9wcm92aWRlcnMvdGVycmFmb3JtLXByb3ZpZGVyLWF3cyJ9LCJpbmNsdWRlcyI6WyJhd3NfdnBjIiwiYXdzX3NlY3VyaXR5X2dyb3VwIiwiYXdzX2R5bmFtb2RiX3RhYmxlIiwiYXdzX2lhbV9yb2xlIiwiYXdzX3NzbV9wYXJhbWV0ZXIiXX0=
