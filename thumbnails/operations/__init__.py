"""What an operator does beside the running service: backfill, triage and diagnosis."""
