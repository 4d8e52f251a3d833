"""Rebuild what is shipped in `data/`. Run each as `python -m scripts.NAME`."""
