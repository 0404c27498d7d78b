<?xml version="1.0"?>
<package format="3">
  <name>maps_lab</name>
  <version>0.1.0</version>
  <description>Offline work: simulation, replay, training and studies</description>
  <maintainer email="maintainers@example.org">MAPS maintainers</maintainer>
  <license>Apache-2.0</license>

  <exec_depend>maps_core</exec_depend>
  <exec_depend>maps_runs</exec_depend>
  <exec_depend>maps_sim</exec_depend>
  <exec_depend>maps_swarm</exec_depend>
  <exec_depend>python3-numpy</exec_depend>
  <exec_depend>python3-opencv</exec_depend>
  <exec_depend>python3-packaging</exec_depend>
  <exec_depend>python3-pil</exec_depend>
  <exec_depend>python3-scipy</exec_depend>
  <exec_depend>python3-sklearn</exec_depend>
  <exec_depend>python3-tqdm</exec_depend>
  <exec_depend>python3-typing-extensions</exec_depend>

  <test_depend>python3-hypothesis</test_depend>
  <test_depend>python3-networkx</test_depend>
  <test_depend>python3-psutil</test_depend>
  <test_depend>python3-pytest</test_depend>

  <export>
    <build_type>ament_python</build_type>
  </export>
</package>
