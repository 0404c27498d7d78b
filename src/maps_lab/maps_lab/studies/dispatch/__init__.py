"""Compares PSO-AWL with standard PSO on a day's dispatch of ten generators, after Mason et al. (2016)."""
