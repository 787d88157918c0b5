encryptionsalt: v1:NWVh2o5BHLE=:v1:OM/hmKUn7tkF93Sx:60B+snXaEqmDGsfvkOxSro5Em1k9Ew==
config:
  testprovider:directory: objects
