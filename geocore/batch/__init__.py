"""Runs a job over any number of rows, a partition at a time: in this process, or on a Dask cluster."""
