<?xml version="1.0"?>
<package format="3">
  <name>maps_nodes</name>
  <version>0.1.0</version>
  <description>The ROS 2 nodes</description>
  <maintainer email="maintainers@example.org">MAPS maintainers</maintainer>
  <license>Apache-2.0</license>

  <exec_depend>action_msgs</exec_depend>
  <exec_depend>diagnostic_msgs</exec_depend>
  <exec_depend>geometry_msgs</exec_depend>
  <exec_depend>maps_core</exec_depend>
  <exec_depend>maps_devices</exec_depend>
  <exec_depend>maps_interfaces</exec_depend>
  <exec_depend>maps_runs</exec_depend>
  <exec_depend>maps_sim</exec_depend>
  <exec_depend>maps_swarm</exec_depend>
  <exec_depend>nav_msgs</exec_depend>
  <exec_depend>python3-numpy</exec_depend>
  <exec_depend>rcl_interfaces</exec_depend>
  <exec_depend>rclpy</exec_depend>
  <exec_depend>sensor_msgs</exec_depend>
  <exec_depend>std_msgs</exec_depend>
  <exec_depend>std_srvs</exec_depend>
  <exec_depend>tf2_msgs</exec_depend>
  <exec_depend>visualization_msgs</exec_depend>

  <test_depend>python3-hypothesis</test_depend>
  <test_depend>python3-pytest</test_depend>

  <export>
    <build_type>ament_python</build_type>
  </export>
</package>
