resources:
  # The proxy is configuration only: nothing here makes a request.
  explicit:
    type: pulumi:providers:tls
    properties:
      proxies: [{url: "http://127.0.0.1:9", username: someone, password: {fn::secret: hush-proxy}}]
  pet:
    type: random:Pet
    properties:
      keepers: {team_name: {{if .}}core{{else}}edge{{end}}}
  password:
    type: random:Password
    properties: {length: 20, overrideSpecial: "<&>"}
  port:
    type: random:Integer
    properties: {min: 1024, max: 65535}
  order:
    type: random:Shuffle
    properties: {inputs: [a, b, c]}
  suffix:
    type: random:Id
    properties: {byteLength: 8}
  key:
    type: tls:PrivateKey
    properties: {algorithm: ED25519}
    options: {provider: "${explicit}"}
  certificate:
    type: tls:SelfSignedCert
    properties:
      privateKeyPem: ${key.privateKeyPem}
      subjects: [{commonName: site.test}]
      dnsNames: [site.test]
      validityPeriodHours: 876000
      earlyRenewalHours: {{if .}}48{{else}}24{{end}}
      allowedUses: [server_auth]
