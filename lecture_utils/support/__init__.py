"""The working copy of the lessons, and the optional import of PyTorch."""
