thumbnailPathTemplate: "{resource_path}/.thumbs/{width}x{height}/{resource_filename}.auto.{output_encoding}"
notifications:
  eventConsumer:
    resourcePrefixes: ["file-storage://local/"]
serviceIdentity:
  clientCredentials:
    enabled: true
    openIdConfigurationUri: https://login.example.test/.well-known/openid-configuration
    clientId: thumbnails
    clientSecretRef:
      name: thumbnails-client
