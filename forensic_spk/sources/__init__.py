"""What users list and label: tables and folders of recordings, and files of turns."""
