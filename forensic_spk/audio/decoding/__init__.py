"""From the bytes of a file to its samples, with a finding for whatever was wrong."""
