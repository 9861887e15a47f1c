"""Arena's figures, beside its peers'. From the project's folder: python -m benchmarks --help"""
