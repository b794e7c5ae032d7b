"""Answers from a table: show, compare, check and query."""
