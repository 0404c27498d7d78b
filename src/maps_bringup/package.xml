<?xml version="1.0"?>
<package format="3">
  <name>maps_bringup</name>
  <version>0.1.0</version>
  <description>The graph, its launch files and the maps command</description>
  <maintainer email="maintainers@example.org">MAPS maintainers</maintainer>
  <license>Apache-2.0</license>

  <exec_depend>launch</exec_depend>
  <exec_depend>launch_ros</exec_depend>
  <exec_depend>maps_console</exec_depend>
  <exec_depend>maps_core</exec_depend>
  <exec_depend>maps_devices</exec_depend>
  <exec_depend>maps_import</exec_depend>
  <exec_depend>maps_lab</exec_depend>
  <exec_depend>maps_nodes</exec_depend>
  <exec_depend>maps_runs</exec_depend>
  <exec_depend>maps_sim</exec_depend>
  <exec_depend>maps_swarm</exec_depend>
  <exec_depend>rmw_fastrtps_cpp</exec_depend>
  <exec_depend>ros2launch</exec_depend>
  <exec_depend>tf2_msgs</exec_depend>

  <test_depend>action_msgs</test_depend>
  <test_depend>maps_interfaces</test_depend>
  <test_depend>python3-hypothesis</test_depend>
  <test_depend>python3-numpy</test_depend>
  <test_depend>python3-opencv</test_depend>
  <test_depend>python3-pil</test_depend>
  <test_depend>python3-psutil</test_depend>
  <test_depend>python3-pytest</test_depend>
  <test_depend>python3-scipy</test_depend>
  <test_depend>python3-yaml</test_depend>
  <test_depend>rclpy</test_depend>

  <export>
    <build_type>ament_python</build_type>
  </export>
</package>
