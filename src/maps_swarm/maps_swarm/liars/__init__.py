"""The liars that have a program of their own, one module each. A user's liar file has the same form."""
