"""The pipeline that joins sources, text, parsers and tables."""
