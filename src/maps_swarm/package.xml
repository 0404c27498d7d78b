<?xml version="1.0"?>
<package format="3">
  <name>maps_swarm</name>
  <version>0.1.0</version>
  <description>The grid world, strategies and liars of collective perception</description>
  <maintainer email="maintainers@example.org">MAPS maintainers</maintainer>
  <license>Apache-2.0</license>

  <exec_depend>maps_core</exec_depend>
  <exec_depend>python3-numpy</exec_depend>
  <exec_depend>python3-opencv</exec_depend>
  <exec_depend>python3-packaging</exec_depend>
  <exec_depend>python3-scipy</exec_depend>

  <test_depend>python3-hypothesis</test_depend>
  <test_depend>python3-pytest</test_depend>

  <export>
    <build_type>ament_python</build_type>
  </export>
</package>
