"""What a run found, as figures, sentences and charts. No model is needed."""
