encryptionsalt: v1:njtpHqn+4RQ=:v1:aST9RCxEVuzNSzWs:u13J0XH1InzuLABhrTXWU1WhMEi9+g==
config:
  testprovider:directory: objects
