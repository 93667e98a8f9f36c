"""Cases, their exhibits, and the lists of recordings that make up populations."""
