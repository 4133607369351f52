"""The config's schema as pydantic models, and the checks that run before any job starts."""
