apiVersion: v2
name: thumbnail-service
description: A thumbnail service for NVIDIA Omniverse Storage
type: application
version: 0.1.0
appVersion: "0.1.0"
