"""Systems, training, trials, comparison, evaluation, identification and diarization."""
