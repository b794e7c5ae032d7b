"""From bytes to clean text. Damage is mended here, once, in front of all grammars."""
