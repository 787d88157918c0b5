resources:
  pet:
    type: random:Pet
    properties:
      keepers: {team_name: {fn::secret: hush-keeper}}
  password:
    type: random:Password
    properties: {length: 20, overrideSpecial: "<&>"}
  # Its result is past 2^53.
  serial:
    type: random:Integer
    properties: {min: 4611686018427387904, max: 4611686018427389952}
  expiry:
    type: time:Offset
    properties: {baseRfc3339: "2030-01-01T00:00:00Z", offsetDays: 7}
  key:
    type: tls:PrivateKey
    properties: {algorithm: ED25519}
  certificate:
    type: tls:SelfSignedCert
    properties:
      privateKeyPem: ${key.privateKeyPem}
      subjects: [{commonName: "${pet.id}"}]
      validityPeriodHours: 876000
      allowedUses: [server_auth]
  certificateFile:
    type: local:File
    properties: {filename: objects/certificate.pem, content: "${certificate.certPem}"}
  passwordFile:
    type: local:SensitiveFile
    properties: {filename: objects/password, content: "${password.result}"}
