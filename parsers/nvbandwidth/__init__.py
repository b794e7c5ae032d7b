"""nvbandwidth's console text and its JSON."""
