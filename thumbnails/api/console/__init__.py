"""The console: static pages, and the few calls that they need beyond the public API."""
