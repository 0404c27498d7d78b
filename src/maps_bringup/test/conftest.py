"""Runs the real `maps` command, and with it the real multi-process graph."""

import contextlib
import csv
import json
import os
import re
import shutil
import subprocess
import sys
import threading
import time
from pathlib import Path

import psutil
import pytest
import yaml

from maps_core.share import shipped

MAPS = [sys.executable, "-m", "maps_bringup"]
ADDRESSES = {"base": "10.77.0.1", "cameras": "10.77.0.2", "radar": "10.77.0.3", "stranger": "10.77.0.9"}


def until(condition, timeout=90):
    deadline = time.monotonic() + timeout
    while not (result := condition()):
        assert time.monotonic() < deadline, "timed out"
        time.sleep(0.01)
    return result


class Command:
    """One `maps` command, which a test can watch and disturb while it runs."""

    def __init__(self, arguments, prefix=(), environment=None):
        self.process = subprocess.Popen(
            [*prefix, *MAPS, *map(str, arguments), "--json"],
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            text=True,
            env=os.environ | (environment or {}),
            start_new_session=True,
        )
        self.said = ""
        self.family = {psutil.Process(self.process.pid)}
        self._listener = threading.Thread(target=self._listen, daemon=True)
        self._listener.start()

    def _listen(self):
        for line in self.process.stderr:
            self.said += line

    def hear(self, pattern, times=1):
        def heard():
            ended = not self._listener.is_alive()
            found = re.findall(pattern, self.said)
            assert len(found) >= times or not ended, self.said
            return found[times - 1 :]

        found = until(heard)[0]
        self.nodes()
        return found

    def under_way(self):
        """Wait for the first tenth of the cells."""
        self.hear(r"\d+ of \d+ cells")

    def nodes(self):
        found = {}
        with contextlib.suppress(psutil.Error):
            for child in psutil.Process(self.process.pid).children():
                self.family.add(child)
                with contextlib.suppress(psutil.Error, IndexError):
                    words = child.cmdline()
                    names = [word.removeprefix("--name=") for word in words if word.startswith("--name=")]
                    found[names[0] if names else words[3] if words[2] == "maps_nodes" else "emulators"] = (
                        child
                    )
        return found

    def end(self, status=0):
        """Its JSON, after checking that it ended as expected, with no traceback and no stray process."""
        output = self.process.stdout.read()
        self.process.wait(120)
        until(lambda: not any(map(_alive, self.family)))
        self._listener.join()
        assert self.process.returncode == status, self.said
        assert "Traceback" not in self.said, self.said
        return json.loads(output) if output else None

    def kill_all(self):
        self.nodes()
        for process in self.family:
            with contextlib.suppress(psutil.Error):
                process.suspend()
        for process in self.family:
            with contextlib.suppress(psutil.Error):
                process.kill()


def _alive(process):
    with contextlib.suppress(psutil.Error):
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    return False


class Maps:
    until = staticmethod(until)

    def __init__(self):
        self.started = []

    def start(self, *arguments, **how):
        self.started.append(Command(arguments, **how))
        return self.started[-1]

    def __call__(self, *arguments, status=0, **how):
        return self.start(*arguments, **how).end(status)

    def refusal(self, *arguments):
        command = self.start(*arguments)
        command.end(2)
        (line,) = command.said.splitlines()
        return line

    @staticmethod
    def cells(folder):
        with Path(folder, "map.csv").open() as file:
            return list(csv.DictReader(file))

    @staticmethod
    def rig(folder, agents=("vs", "thermal", "gpr"), plot=None, **more):
        """The shipped rig with fewer agents, on the near half of its plot, which holds two mines."""
        rig = yaml.safe_load(shipped("config/rigs/maps.yaml").read_text())
        rig["agents"] = [agent for agent in rig["agents"] if agent["name"] in agents]
        rig["plot"] |= plot or {"length": 0.7}
        path = Path(folder, "rig.yaml")
        path.write_text(yaml.safe_dump(rig | more))
        return path


@pytest.fixture
def maps():
    runner = Maps()
    yield runner
    for command in runner.started:
        if command.process.poll() is None:
            command.kill_all()
            command.process.wait()


@pytest.fixture(scope="session")
def paper():
    return shipped("sim/grounds/paper.yaml")


@pytest.fixture(scope="session")
def small(tmp_path_factory, paper):
    """The options of a small survey, and the folder of its undisturbed run."""
    folder = tmp_path_factory.mktemp("small")
    options = ["--rig", Maps.rig(folder, patience=30), "--ground", paper, "--seed", 3]
    Maps()("simulate", *options, "--out", folder / "run")
    return options, folder / "run"


class Network:
    """Hosts in network namespaces, which are joined to each other and to nothing else."""

    addresses = ADDRESSES

    def name(self, host):
        return f"maps-test-{os.getpid()}-{host}"

    def on(self, host):
        return ["ip", "netns", "exec", self.name(host)]

    def ip(self, host, words):
        subprocess.run(["ip", "-n", self.name(host), *words.split()], check=True)

    def nft(self, host, rules):
        subprocess.run([*self.on(host), "nft", "-f", "-"], input=rules, text=True, check=True)

    def packets(self, host):
        listing = subprocess.check_output([*self.on(host), "nft", "-j", "list", "counters"])
        return sum(
            item["counter"]["packets"] for item in json.loads(listing)["nftables"] if "counter" in item
        )


@pytest.fixture
def network():
    if os.geteuid() != 0 or not (shutil.which("ip") and shutil.which("nft")):
        pytest.skip("network namespaces take root, iproute2 and nftables")
    net, hosts = Network(), ["switch", *ADDRESSES]
    if subprocess.run(["ip", "netns", "add", net.name("switch")], check=False).returncode:
        pytest.skip("this machine does not allow network namespaces")
    try:
        net.ip("switch", "link add hub up type bridge")
        for host, address in ADDRESSES.items():
            subprocess.run(["ip", "netns", "add", net.name(host)], check=True)
            net.ip("switch", f"link add {host} up master hub type veth peer name eth0 netns {net.name(host)}")
            for words in (
                "link set lo up",
                "link set eth0 addrgenmode none up",
                f"addr add {address}/24 dev eth0",
            ):
                net.ip(host, words)
        yield net
    finally:
        for host in hosts:
            subprocess.run(["ip", "netns", "del", net.name(host)], check=False)
