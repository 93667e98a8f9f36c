"""Finding things in a channel: speech and other sounds, leak, and repeated passages."""
