"""The names and types of the survey's topics, as in a bag. On the graph, a rig's namespace comes first."""

from maps_core.rig import Rig
from maps_core.sensors import AgentSettings

RUN = "/maps/run"
LOOK = "/maps/look"
CAPTURES = "/maps/captures"
OPINIONS = "/maps/opinions"
BALLOTS = "/maps/ballots"
DECISIONS = "/maps/decisions"
OUTCOME = "/maps/outcome"
STORED = "/maps/stored"
HEARTBEATS = "/maps/heartbeats"
STATUS = "/maps/status"
PROGRESS = "/maps/progress"
CELLS = "/maps/cells"
MAP = "/maps/map"
DETECTIONS = "/maps/detections"
CALIBRATION = "/maps/calibration"
JOINTS = "/joint_states"
DIAGNOSTICS = "/diagnostics"
DESCRIPTION = "/robot_description"
TF, TF_STATIC = "/tf", "/tf_static"

HOME = "/maps/gantry/home"
MOVE = "/maps/gantry/move"
RECALL = "/maps/recorder/recall"
COMMAND = "/maps/survey/{}"  # with the value of an `OperatorCommand`

# What a sample is made of, with each agent's reading.
SAMPLE_TYPES = {
    CAPTURES: "maps_interfaces/msg/Capture",
    OPINIONS: "maps_interfaces/msg/Opinion",
    DECISIONS: "maps_interfaces/msg/Decision",
    OUTCOME: "maps_interfaces/msg/Outcome",
}
# Recorded for viewing in RViz and other tools; a replay needs none of these.
VIEW_TYPES = {
    MAP: "nav_msgs/msg/OccupancyGrid",
    DETECTIONS: "visualization_msgs/msg/MarkerArray",
    BALLOTS: "maps_interfaces/msg/Ballot",
    CALIBRATION: "std_msgs/msg/String",
    JOINTS: "sensor_msgs/msg/JointState",
    DIAGNOSTICS: "diagnostic_msgs/msg/DiagnosticArray",
}
# Made from the rig and the looks by whatever writes the bag.
TRANSFORMS = "tf2_msgs/msg/TFMessage"
FRAME_TYPES = {DESCRIPTION: "std_msgs/msg/String", TF: TRANSFORMS, TF_STATIC: TRANSFORMS}
TYPES = (
    {RUN: "maps_interfaces/msg/Run", LOOK: "maps_interfaces/msg/Look"}
    | SAMPLE_TYPES
    | VIEW_TYPES
    | FRAME_TYPES
)


def reading_topic(agent: AgentSettings) -> str:
    return f"/maps/{agent.name}/{agent.kind.message.name.lower()}"


def reading_types(rig: Rig) -> dict[str, str]:
    return {reading_topic(agent): agent.kind.message.value for agent in rig.agents}
