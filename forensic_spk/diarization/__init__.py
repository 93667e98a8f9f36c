"""Who speaks when, and whether a recording holds several voices."""
