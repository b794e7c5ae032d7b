"""The Phoronix Test Suite: its console log, and its text, XML, JSON and CSV exports."""
