"""From held-out mines to the envelope: which mines a model finds reliably enough to clear ground of."""
