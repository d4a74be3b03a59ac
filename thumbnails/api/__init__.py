"""The API process. It translates REST and gRPC to and from the use cases, and holds no rule of its own."""
