"""From flags and a config file to a manifest. No model is called."""
