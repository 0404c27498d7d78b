"""Compares the methods of relay deployment on many simulated fields."""
