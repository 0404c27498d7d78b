# MAPS on the official ROS 2 image, for amd64 and arm64. Build it from the top of the repository.
FROM ros:jazzy

WORKDIR /opt/maps

# The manifests come first, so that a change to the code does not install everything again.
COPY src/maps_bringup/package.xml src/maps_bringup/
COPY src/maps_console/package.xml src/maps_console/
COPY src/maps_core/package.xml src/maps_core/
COPY src/maps_devices/package.xml src/maps_devices/
COPY src/maps_interfaces/package.xml src/maps_interfaces/
COPY src/maps_import/package.xml src/maps_import/
COPY src/maps_lab/package.xml src/maps_lab/
COPY src/maps_nodes/package.xml src/maps_nodes/
COPY src/maps_runs/package.xml src/maps_runs/
COPY src/maps_sim/package.xml src/maps_sim/
COPY src/maps_swarm/package.xml src/maps_swarm/
COPY hardware/requirements.txt hardware/setup-board.sh hardware/

RUN PIP_NO_CACHE_DIR=1 hardware/setup-board.sh --only dependencies \
    && rm -rf /var/lib/apt/lists/*

COPY colcon.meta ./
COPY config config
COPY launch launch
COPY sim sim
COPY src src
COPY --chmod=755 docker/entrypoint.sh /entrypoint.sh

RUN hardware/setup-board.sh --only build \
    && rm -rf build log \
    && install -d -o 1000 -g 1000 /data

USER 1000:1000
WORKDIR /data
# The calibration of a shipped rig is stored under the home folder, which must outlive the container.
ENV HOME=/data
STOPSIGNAL SIGINT
ENTRYPOINT ["/entrypoint.sh"]
CMD ["maps", "demo"]
