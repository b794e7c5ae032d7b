"""Arrow tables: building, filtering, reshaping, and their files."""
