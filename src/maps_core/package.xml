<?xml version="1.0"?>
<package format="3">
  <name>maps_core</name>
  <version>0.1.0</version>
  <description>What an agent and a survey decide, with no ROS</description>
  <maintainer email="maintainers@example.org">MAPS maintainers</maintainer>
  <license>Apache-2.0</license>

  <exec_depend>python3-numpy</exec_depend>
  <exec_depend>python3-opencv</exec_depend>
  <exec_depend>python3-openpyxl</exec_depend>
  <exec_depend>python3-yaml</exec_depend>

  <test_depend>python3-hypothesis</test_depend>
  <test_depend>python3-pil</test_depend>
  <test_depend>python3-pytest</test_depend>
  <test_depend>python3-scipy</test_depend>
  <test_depend>python3-sklearn</test_depend>

  <export>
    <build_type>ament_python</build_type>
  </export>
</package>
