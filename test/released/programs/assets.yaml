resources:
  assets:
    type: edge:Item
    properties:
      name: assets
      text: {fn::stringAsset: "given as contents\n"}
      file: {fn::stringAsset: "given as a path\n"}
      bundle:
        fn::assetArchive:
          index.html: {fn::stringAsset: "<p>home</p>"}
