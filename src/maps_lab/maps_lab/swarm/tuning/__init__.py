"""Fits a strategy's settings with any optimiser, and scores them on episodes that the search did not see."""
