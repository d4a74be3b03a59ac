"""The Notification API as a work queue (`consumer`) and, on top of that, as a Kombu broker (`broker`)."""
