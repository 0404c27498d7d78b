from pathlib import Path

from setuptools import find_packages, setup

setup(
    name="maps_nodes",
    version="0.1.0",
    packages=find_packages(exclude=["test", "test.*"]),
    data_files=[
        ("share/ament_index/resource_index/packages", ["resource/maps_nodes"]),
        ("share/maps_nodes", ["package.xml"]),
    ],
    scripts=[f"scripts/{path.name}" for path in sorted(Path(__file__).with_name("scripts").iterdir())],
    extras_require={"test": ["pytest"]},
)
