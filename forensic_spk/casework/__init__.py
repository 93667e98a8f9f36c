"""Cases: their exhibits, their audit trail, and the comparisons run in them."""
