resources:
  project:
    type: openstack:identity:ProjectV3
    properties:
      description: Made by a live test
      tags: {{.tags}}
  user:
    type: openstack:identity:UserV3
    properties:
      defaultProjectId: ${project.id}
      # Not marked as a secret here: the provider's schema alone must keep it out of the state.
      password: {{.password}}
      multiFactorAuthRules:
        - rules: [password]
        - rules: [password, {{.factor}}]
  credential:
    type: openstack:identity:ApplicationCredentialV3
    properties:
      name: monitor
      roles: [reader]
      accessRules:
        - {service: identity, method: GET, path: /v3/projects}
        - {service: compute, method: GET, path: {{.path}}}
outputs:
  project: ${project.id}
  user: ${user.id}
  credential: ${credential.id}
  secret: ${credential.secret}
