"""From recordings and a population to validated LRs. It knows no case."""
