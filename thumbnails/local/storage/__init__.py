"""The Storage API over folders."""
