"""One Label Studio configuration a shipped project. Installs as `geocore.label_config`."""
