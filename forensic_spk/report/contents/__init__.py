"""What a case's report shows, gathered from its audit trail and its stored results alone."""
