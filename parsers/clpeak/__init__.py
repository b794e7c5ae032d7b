"""clpeak: its console text, and its XML, JSON and CSV exports."""
