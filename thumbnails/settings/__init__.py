"""Environment variables, in groups. A field's name in upper case is its variable."""
