"""The Django project and app."""
