"""Shipped models, base vectors, the gazetteer and sample texts. Installs as `geocore.data`."""
