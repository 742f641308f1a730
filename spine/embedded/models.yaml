# The embedded models that spine names: the size of each download, and what to do if it is refused.
HuggingFaceTB/SmolLM3-3B:
  size: 6.2 GB
  instead: >-
    A smaller model works, though as the proxy it slips more often:
    spine run --target local:HuggingFaceTB/SmolLM2-1.7B-Instruct --scenarios starter --limit 3
HuggingFaceTB/SmolLM2-1.7B-Instruct:
  size: 3.4 GB
  instead: >-
    A smaller model works as the target of fixed scripts:
    spine run --target local:HuggingFaceTB/SmolLM2-135M-Instruct --tactics script --scenarios starter
HuggingFaceTB/SmolLM2-135M-Instruct:
  size: 0.3 GB
HuggingFaceTB/SmolVLM-256M-Instruct:
  size: 0.5 GB
MoritzLaurer/DeBERTa-v3-large-mnli-fever-anli-ling-wanli:
  size: 0.9 GB
  instead: Name a capable language model as the judge, such as --judge openai/gpt-4o.
