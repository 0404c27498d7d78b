"""Box pushing: twenty robots with one neural controller push three boxes, each of which needs two of them.

The task is after Yasuda, Hiraga, Adachi and Ohkura (2016).
"""
