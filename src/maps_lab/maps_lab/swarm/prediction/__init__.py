"""Population and urn models of collective decisions, and an urn fitted to a strategy to predict it."""
