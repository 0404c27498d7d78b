rosbag2_bagfile_information:
  version: 8
  storage_identifier: mcap
  starting_time:
    nanoseconds_since_epoch: 1798889973979666013
  duration:
    nanoseconds: 2993118180
  message_count: 1117
  topics_with_message_count:
  - topic_metadata:
      name: /maps/run
      type: maps_interfaces/msg/Run
      serialization_format: cdr
      offered_qos_profiles: "- avoid_ros_namespace_conventions: false\n  deadline:\n\
        \    nsec: 854775807\n    sec: 9223372036\n  depth: 10\n  durability: 1\n\
        \  history: 1\n  lifespan:\n    nsec: 854775807\n    sec: 9223372036\n  liveliness:\
        \ 1\n  liveliness_lease_duration:\n    nsec: 854775807\n    sec: 9223372036\n\
        \  reliability: 1\n"
      type_description_hash: RIHS01_2387a3143bcb2cd937c6400b4c4704ed80cb5a84f46a5a1161388fb03e8240c5
    message_count: 1
  - topic_metadata:
      name: /maps/calibration
      type: std_msgs/msg/String
      serialization_format: cdr
      offered_qos_profiles: "- avoid_ros_namespace_conventions: false\n  deadline:\n\
        \    nsec: 854775807\n    sec: 9223372036\n  depth: 10\n  durability: 1\n\
        \  history: 1\n  lifespan:\n    nsec: 854775807\n    sec: 9223372036\n  liveliness:\
        \ 1\n  liveliness_lease_duration:\n    nsec: 854775807\n    sec: 9223372036\n\
        \  reliability: 1\n"
      type_description_hash: RIHS01_df668c740482bbd48fb39d76a70dfd4bd59db1288021743503259e948f6b1a18
    message_count: 4
  - topic_metadata:
      name: /diagnostics
      type: diagnostic_msgs/msg/DiagnosticArray
      serialization_format: cdr
      offered_qos_profiles: "- avoid_ros_namespace_conventions: false\n  deadline:\n\
        \    nsec: 854775807\n    sec: 9223372036\n  depth: 10\n  durability: 1\n\
        \  history: 1\n  lifespan:\n    nsec: 854775807\n    sec: 9223372036\n  liveliness:\
        \ 1\n  liveliness_lease_duration:\n    nsec: 854775807\n    sec: 9223372036\n\
        \  reliability: 1\n"
      type_description_hash: RIHS01_5a8a36efb05fb25070fa0fb3810290c0e6cd4862b54a8fb975a1ee8dc55a333e
    message_count: 18
  - topic_metadata:
      name: /joint_states
      type: sensor_msgs/msg/JointState
      serialization_format: cdr
      offered_qos_profiles: "- avoid_ros_namespace_conventions: false\n  deadline:\n\
        \    nsec: 854775807\n    sec: 9223372036\n  depth: 10\n  durability: 1\n\
        \  history: 1\n  lifespan:\n    nsec: 854775807\n    sec: 9223372036\n  liveliness:\
        \ 1\n  liveliness_lease_duration:\n    nsec: 854775807\n    sec: 9223372036\n\
        \  reliability: 1\n"
      type_description_hash: RIHS01_a13ee3a330e346c9d87b5aa18d24e11690752bd33a0350f11c5882bc9179260e
    message_count: 64
  - topic_metadata:
      name: /maps/ballots
      type: maps_interfaces/msg/Ballot
      serialization_format: cdr
      offered_qos_profiles: "- avoid_ros_namespace_conventions: false\n  deadline:\n\
        \    nsec: 854775807\n    sec: 9223372036\n  depth: 10\n  durability: 1\n\
        \  history: 1\n  lifespan:\n    nsec: 854775807\n    sec: 9223372036\n  liveliness:\
        \ 1\n  liveliness_lease_duration:\n    nsec: 854775807\n    sec: 9223372036\n\
        \  reliability: 1\n"
      type_description_hash: RIHS01_e6c8bbbd0e7986eeec6c860d2d3a7377b4e6d887bc71254edf08304427960ba6
    message_count: 180
  - topic_metadata:
      name: /maps/look
      type: maps_interfaces/msg/Look
      serialization_format: cdr
      offered_qos_profiles: "- avoid_ros_namespace_conventions: false\n  deadline:\n\
        \    nsec: 854775807\n    sec: 9223372036\n  depth: 10\n  durability: 1\n\
        \  history: 1\n  lifespan:\n    nsec: 854775807\n    sec: 9223372036\n  liveliness:\
        \ 1\n  liveliness_lease_duration:\n    nsec: 854775807\n    sec: 9223372036\n\
        \  reliability: 1\n"
      type_description_hash: RIHS01_6d1c624b8d974a1b43a79f940cddfc1e33b357e6a81eb05d29c1346cdecfac7d
    message_count: 60
  - topic_metadata:
      name: /maps/gpr/trace
      type: maps_interfaces/msg/Trace
      serialization_format: cdr
      offered_qos_profiles: "- avoid_ros_namespace_conventions: false\n  deadline:\n\
        \    nsec: 854775807\n    sec: 9223372036\n  depth: 10\n  durability: 1\n\
        \  history: 1\n  lifespan:\n    nsec: 854775807\n    sec: 9223372036\n  liveliness:\
        \ 1\n  liveliness_lease_duration:\n    nsec: 854775807\n    sec: 9223372036\n\
        \  reliability: 1\n"
      type_description_hash: RIHS01_609985e1cae6eb38d436e7a3f3e60a9cbecb9073f337e9e14641d9105e58bea4
    message_count: 60
  - topic_metadata:
      name: /maps/captures
      type: maps_interfaces/msg/Capture
      serialization_format: cdr
      offered_qos_profiles: "- avoid_ros_namespace_conventions: false\n  deadline:\n\
        \    nsec: 854775807\n    sec: 9223372036\n  depth: 10\n  durability: 1\n\
        \  history: 1\n  lifespan:\n    nsec: 854775807\n    sec: 9223372036\n  liveliness:\
        \ 1\n  liveliness_lease_duration:\n    nsec: 854775807\n    sec: 9223372036\n\
        \  reliability: 1\n"
      type_description_hash: RIHS01_3d0dcf2768d674252969d4571cc65964f62e9610e0ee69a563dc0ff75927d48d
    message_count: 180
  - topic_metadata:
      name: /maps/ir/image
      type: sensor_msgs/msg/Image
      serialization_format: cdr
      offered_qos_profiles: "- avoid_ros_namespace_conventions: false\n  deadline:\n\
        \    nsec: 854775807\n    sec: 9223372036\n  depth: 10\n  durability: 1\n\
        \  history: 1\n  lifespan:\n    nsec: 854775807\n    sec: 9223372036\n  liveliness:\
        \ 1\n  liveliness_lease_duration:\n    nsec: 854775807\n    sec: 9223372036\n\
        \  reliability: 1\n"
      type_description_hash: RIHS01_d31d41a9a4c4bc8eae9be757b0beed306564f7526c88ea6a4588fb9582527d47
    message_count: 60
  - topic_metadata:
      name: /maps/thermal/temperature
      type: sensor_msgs/msg/Temperature
      serialization_format: cdr
      offered_qos_profiles: "- avoid_ros_namespace_conventions: false\n  deadline:\n\
        \    nsec: 854775807\n    sec: 9223372036\n  depth: 10\n  durability: 1\n\
        \  history: 1\n  lifespan:\n    nsec: 854775807\n    sec: 9223372036\n  liveliness:\
        \ 1\n  liveliness_lease_duration:\n    nsec: 854775807\n    sec: 9223372036\n\
        \  reliability: 1\n"
      type_description_hash: RIHS01_72514a14126ab9f8a9abec974c78e5610a367b59db5da355ff1fb982d5bad4b8
    message_count: 60
  - topic_metadata:
      name: /maps/opinions
      type: maps_interfaces/msg/Opinion
      serialization_format: cdr
      offered_qos_profiles: "- avoid_ros_namespace_conventions: false\n  deadline:\n\
        \    nsec: 854775807\n    sec: 9223372036\n  depth: 10\n  durability: 1\n\
        \  history: 1\n  lifespan:\n    nsec: 854775807\n    sec: 9223372036\n  liveliness:\
        \ 1\n  liveliness_lease_duration:\n    nsec: 854775807\n    sec: 9223372036\n\
        \  reliability: 1\n"
      type_description_hash: RIHS01_6252a2d81310c68745334b47f8bc7ab17fea03ab70d0c7a7694fe6454ee1474f
    message_count: 180
  - topic_metadata:
      name: /maps/decisions
      type: maps_interfaces/msg/Decision
      serialization_format: cdr
      offered_qos_profiles: "- avoid_ros_namespace_conventions: false\n  deadline:\n\
        \    nsec: 854775807\n    sec: 9223372036\n  depth: 10\n  durability: 1\n\
        \  history: 1\n  lifespan:\n    nsec: 854775807\n    sec: 9223372036\n  liveliness:\
        \ 1\n  liveliness_lease_duration:\n    nsec: 854775807\n    sec: 9223372036\n\
        \  reliability: 1\n"
      type_description_hash: RIHS01_68fc8b52c6ca62d194dcd6c51c9548eb97145de612981c3b12f72e146872a6d2
    message_count: 180
  - topic_metadata:
      name: /maps/outcome
      type: maps_interfaces/msg/Outcome
      serialization_format: cdr
      offered_qos_profiles: "- avoid_ros_namespace_conventions: false\n  deadline:\n\
        \    nsec: 854775807\n    sec: 9223372036\n  depth: 10\n  durability: 1\n\
        \  history: 1\n  lifespan:\n    nsec: 854775807\n    sec: 9223372036\n  liveliness:\
        \ 1\n  liveliness_lease_duration:\n    nsec: 854775807\n    sec: 9223372036\n\
        \  reliability: 1\n"
      type_description_hash: RIHS01_bcdc4b13c3c51df7da05bde102ec33518808a0fd57a5cc0845c9356071828705
    message_count: 60
  - topic_metadata:
      name: /maps/map
      type: nav_msgs/msg/OccupancyGrid
      serialization_format: cdr
      offered_qos_profiles: "- avoid_ros_namespace_conventions: false\n  deadline:\n\
        \    nsec: 854775807\n    sec: 9223372036\n  depth: 10\n  durability: 1\n\
        \  history: 1\n  lifespan:\n    nsec: 854775807\n    sec: 9223372036\n  liveliness:\
        \ 1\n  liveliness_lease_duration:\n    nsec: 854775807\n    sec: 9223372036\n\
        \  reliability: 1\n"
      type_description_hash: RIHS01_8d348150c12913a31ee0ec170fbf25089e4745d17035792a1ba94d6f0bc0cfc7
    message_count: 5
  - topic_metadata:
      name: /maps/detections
      type: visualization_msgs/msg/MarkerArray
      serialization_format: cdr
      offered_qos_profiles: "- avoid_ros_namespace_conventions: false\n  deadline:\n\
        \    nsec: 854775807\n    sec: 9223372036\n  depth: 10\n  durability: 1\n\
        \  history: 1\n  lifespan:\n    nsec: 854775807\n    sec: 9223372036\n  liveliness:\
        \ 1\n  liveliness_lease_duration:\n    nsec: 854775807\n    sec: 9223372036\n\
        \  reliability: 1\n"
      type_description_hash: RIHS01_86cb8800b6fb05b5eff1abd7a56f62a5641d3ae9a1c29e78e67e704f1d067dcf
    message_count: 5
  compression_format: ''
  compression_mode: ''
  relative_file_paths:
  - bag_0.mcap
  files:
  - path: bag_0.mcap
    starting_time:
      nanoseconds_since_epoch: 1798889973979666013
    duration:
      nanoseconds: 2993118180
    message_count: 1117
  custom_data: null
  ros_distro: jazzy
