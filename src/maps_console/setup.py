from setuptools import find_packages, setup

setup(
    name="maps_console",
    version="0.1.0",
    packages=find_packages(exclude=["test", "test.*"]),
    package_data={"maps_console": ["static/*"]},
    data_files=[
        ("share/ament_index/resource_index/packages", ["resource/maps_console"]),
        ("share/maps_console", ["package.xml"]),
    ],
    extras_require={"test": ["pytest"]},
)
