<?xml version="1.0"?>
<package format="3">
  <name>maps_console</name>
  <version>0.1.0</version>
  <description>The browser console, for a running survey and for stored runs</description>
  <maintainer email="maintainers@example.org">MAPS maintainers</maintainer>
  <license>Apache-2.0</license>

  <exec_depend>maps_core</exec_depend>
  <exec_depend>maps_lab</exec_depend>
  <exec_depend>maps_runs</exec_depend>
  <exec_depend>python3-numpy</exec_depend>

  <test_depend>python3-hypothesis</test_depend>
  <test_depend>python3-opencv</test_depend>
  <test_depend>python3-pytest</test_depend>

  <export>
    <build_type>ament_python</build_type>
  </export>
</package>
