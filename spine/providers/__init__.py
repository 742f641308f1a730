"""Language models behind an address: hosted providers, local servers and vLLM."""
