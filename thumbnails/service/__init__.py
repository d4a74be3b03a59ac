"""The use cases, one in each file. They know nothing of HTTP or of serving gRPC."""
