"""`wise` with a trained network that chooses when to broadcast. Any of its four decisions can be learned."""

from maps_swarm.learning import learning_agent

LIARS = {"ambush": {"lead": 4}}  # the worst found

STATE, Settings = learning_agent.STATE, learning_agent.Settings
constants, step = learning_agent.constants, learning_agent.step
