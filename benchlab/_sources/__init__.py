"""From what the user named to bytes: folders, globs, archives, compression and labels."""
