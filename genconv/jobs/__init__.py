"""The work behind each command. Jobs return values, and only the command line prints."""
