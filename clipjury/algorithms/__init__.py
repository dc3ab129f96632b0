"""Pure functions: no files, no clock, no database."""
