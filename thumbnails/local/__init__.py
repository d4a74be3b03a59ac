"""The embedded platform: the Storage and Notification APIs, served from a folder and SQLite."""
