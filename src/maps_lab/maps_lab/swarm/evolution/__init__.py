"""Evolves box-pushing controllers in one simulated world, and measures how they carry over to a second."""
