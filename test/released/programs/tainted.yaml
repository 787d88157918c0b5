resources:
  whole:
    type: edge:Item
    properties: {name: whole}
  broken:
    type: edge:Item
    properties: {name: broken, parent: "${whole.id}", fails: true}
