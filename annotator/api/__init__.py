"""The REST API, one module a subject, each with its routes."""
