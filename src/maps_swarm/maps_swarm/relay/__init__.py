"""Relay deployment: robots spread from a base station into a radio mesh, by signal strength and touch alone.

The method is after Hattori, Tatebe, Kagawa, Owada and Hamaguchi (2016). RSSI is received signal strength.
"""
