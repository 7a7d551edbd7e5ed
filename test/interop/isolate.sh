#!/usr/bin/env bash
# Runs a command in a network namespace that has only loopback. Whatever it leaves running ends with it.
set -euo pipefail
export PATH="$PATH:/usr/sbin"

namespaces=(--net --pid --fork --kill-child --mount-proc)
# Another user may make these only inside a user namespace, and needs its capabilities to bring loopback up.
[ "$(id -u)" = 0 ] || namespaces+=(--map-current-user --keep-caps)

# The shell stays, as process 1, to reap orphans.
exec unshare "${namespaces[@]}" bash -c 'ip link set lo up && "$@"; exit' isolate "$@"
