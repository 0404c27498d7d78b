#!/bin/sh
# Makes the demo's model from 960 drawn grounds, none of which is the demo's plot. It takes an hour or two.
# Usage: sim/models/train_demo.sh NEW_FILE
set -eu
out=${1:?name the new model file}
root=$(cd "$(dirname "$0")/../.." && pwd)
maps=${MAPS:-$root/.venv/bin/maps}
if [ -e "$out" ]; then
    echo "$out: already exists, and nothing is overwritten; name a new file" >&2
    exit 2
fi
runs=$(mktemp -d)
trap 'rm -rf "$runs"' EXIT
trap 'exit 130' INT TERM

# The envelope needs many mines, so most grounds are recorded only from above. The rest teach the other angles.
rig=$root/config/rigs/maps.yaml
sed 's/^angles_deg:.*/angles_deg: [0]/' "$rig" >"$runs/above.yaml"
record() {
    xargs -P "$(nproc)" -I {} "$maps" simulate --rig "$1" --ground "$root/sim/grounds/training.yaml" \
        --seed {} --no-model --out "$runs/plots/{}" >/dev/null
}
# The seeds lie far from those that people type, so no ground that a user tries was trained on.
seq 1000031 1000060 | record "$rig"
seq 1000061 1000990 | record "$runs/above.yaml"
# These two learners keep the file small, and each look quick. The demo may raise only two false alarms,
# which takes a low cost for a miss. The envelope says which mines are still found.
"$maps" train "$runs"/plots/* --beta boosted,network,convolutional --no-pictures --miss-cost 5 --out "$out"
