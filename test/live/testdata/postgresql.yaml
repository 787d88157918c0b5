resources:
  owner:
    type: postgresql:Role
    properties:
      name: shop_owner
      login: true
      password: {{.password}}
      connectionLimit: {{.limit}}
  database:
    type: postgresql:Database
    properties:
      name: shop
      owner: ${owner.name}
      connectionLimit: {{.limit}}
  reader:
    type: postgresql:Role
    properties:
      name: shop_reader
  grant:
    type: postgresql:Grant
    properties:
      database: ${database.name}
      role: ${reader.name}
      objectType: database
      privileges: {{.privileges}}
