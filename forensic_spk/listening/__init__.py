"""The offline page on which an examiner listens and corrects turns."""
