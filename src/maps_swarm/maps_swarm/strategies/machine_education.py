"""An approximation of Hussein and colleagues' machine education, from Wise et al.'s description alone.

Navigating, broadcasting and committing each use a table from Q-learning. The states and rewards are those of
Wise, Hussein and El-Fiqi, and the tables' bins are our own.
"""

from dataclasses import dataclass

from maps_swarm.learning import learning_agent

LIARS = {"ambush": {"lead": 0, "hold": 0}}  # the worst found

STATE, constants, step = learning_agent.STATE, learning_agent.constants, learning_agent.step


@dataclass(frozen=True)
class Settings(learning_agent.Settings):
    navigation: str = "shipped"
    commit: str = "shipped"
    warm_up: bool = False  # these agents learn how long to sense

    SHIPPED = "machine-education"
