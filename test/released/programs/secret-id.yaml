resources:
  # Its ID holds a sensitive field.
  sensitive:
    type: edge:Item
    properties: {token: hush-token-in-the-id}
  ofSensitive:
    type: edge:Item
    properties: {name: first, parent: "${sensitive.id}"}
  # Its ID holds an input that only the program makes secret.
  hidden:
    type: edge:Item
    properties:
      name: {fn::secret: hush-name-in-the-id}
  ofHidden:
    type: edge:Item
    properties: {name: second, parent: "${hidden.id}"}
