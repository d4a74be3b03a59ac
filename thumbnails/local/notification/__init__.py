"""The Notification API on SQLite."""
