"""From a file to the speech in it: decoding, detection, conditions, simulation."""
