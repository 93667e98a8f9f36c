"""Hashes, safe writes, array bundles, the cache, the hash-chained log, users' tables."""
