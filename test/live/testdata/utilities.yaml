resources:
  port:
    type: random:Integer
    properties: {min: {{.port}}0, max: {{.port}}9}
  password:
    type: random:Password
    properties: {length: {{.length}}, special: false}
  expiry:
    type: time:Offset
    properties: {baseRfc3339: "2030-01-01T00:00:00Z", offsetDays: {{.days}}}
  key:
    type: tls:PrivateKey
    properties: {algorithm: ED25519}
  certificate:
    type: tls:SelfSignedCert
    properties:
      privateKeyPem: ${key.privateKeyPem}
      subjects: [{commonName: live}]
      dnsNames: [{{.host}}]
      validityPeriodHours: 24
      allowedUses: [server_auth]
  certificateFile:
    type: local:File
    properties:
      filename: {{.folder}}/certificate.pem
      content: ${certificate.certPem}
    # Pulumi creates before it deletes, and both would act on one path.
    options: {deleteBeforeReplace: true}
  keyFile:
    type: local:SensitiveFile
    properties:
      filename: {{.folder}}/key.pem
      content: ${key.privateKeyPem}
outputs:
  port: ${port.result}
  password: ${password.result}
  expiry: ${expiry.rfc3339}
