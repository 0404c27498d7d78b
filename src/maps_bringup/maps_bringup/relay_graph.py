"""The graph of `maps swarm deploy --ros`: a field node, and the relay robots' nodes."""

import json
from dataclasses import asdict

import numpy as np

from maps_bringup.addresses import claim_address
from maps_bringup.graph import check_libraries, node_factory
from maps_bringup.processes import command_options, run_graph
from maps_bringup.resources import scratch_folder
from maps_core.errors import Fault
from maps_swarm.relay.deployment import History
from maps_swarm.relay.field import Site


def deploy_on_ros(site: Site, seed: int, processes: int, patience: int | None) -> History:
    """Play one deployment by the hybrid method, with the robots' nodes divided among `processes`."""
    check_libraries(recording=False)
    node, out = node_factory(claim_address(None, "")), scratch_folder() / "history.npz"
    field = command_options(site=json.dumps(asdict(site)), seed=seed, patience=patience, out=out)
    specs = [node("field", ["maps_nodes", "relay.field", *field], vital=True)]
    processes = min(processes, site.robots)
    for first in range(processes):
        robots = command_options(robots=site.robots, seed=seed, first=first, every=processes)
        specs.append(node(f"robots_{first}", ["maps_nodes", "relay.robots", *robots]))
    run_graph(specs)
    if not out.exists():
        raise Fault("the field node ended before the deployment did")
    with np.load(out) as arrays:
        return History(**arrays)
