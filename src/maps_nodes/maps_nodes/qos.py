"""Every QoS profile, named once. All keep the last few messages: KEEP_ALL blocks when a reader stalls."""

from rclpy.qos import DurabilityPolicy, QoSProfile, ReliabilityPolicy


def _kept(depth: int) -> QoSProfile:
    return QoSProfile(
        depth=depth, reliability=ReliabilityPolicy.RELIABLE, durability=DurabilityPolicy.TRANSIENT_LOCAL
    )


# Only the newest matters, and a node that starts late gets it: the run, the look, the map.
LATEST = _kept(1)
# Many writers share a topic. Each keeps its newest for late readers, so no start order loses a message.
EVENT_OUT = _kept(2)
EVENT_IN = _kept(256)
# Heartbeats. A late one is worth nothing, and an old one would vouch for the dead. So our nodes read them
# best effort, and DDS never resends one to them. The writer is reliable, or a default subscriber gets none.
PULSE_OUT = QoSProfile(depth=1, reliability=ReliabilityPolicy.RELIABLE)
PULSE = QoSProfile(depth=64, reliability=ReliabilityPolicy.BEST_EFFORT)
NEWEST_PULSE = QoSProfile(depth=1, reliability=ReliabilityPolicy.BEST_EFFORT)
# For people and standard tools: joint states and diagnostics.
WATCHED = QoSProfile(depth=32, reliability=ReliabilityPolicy.RELIABLE)
