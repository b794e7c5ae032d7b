"""nccl-tests and rccl-tests: their console text, their two kinds of JSON, and rccl-tests' CSV."""
