#!/usr/bin/env bash
# usage: hosts.sh PROGRAM [ARGUMENT...]
# Runs a program on four ranks over TCP, in two network namespaces that stand for two hosts. Needs root.
set -euo pipefail

# mpirun calls this script in the place of ssh.
if [[ -n ${PARCC_IS_REMOTE_SHELL-} ]]; then
  host=$1
  shift
  exec ip netns exec parcc-host2 unshare --uts sh -c "hostname $host; $*"
fi

trap 'ip netns delete parcc-host1; ip netns delete parcc-host2' EXIT
ip netns add parcc-host1
ip netns add parcc-host2
ip link add wire netns parcc-host1 type veth peer name wire netns parcc-host2
for number in 1 2; do
  ip -n "parcc-host$number" address add "192.0.2.$number/24" dev wire
  ip -n "parcc-host$number" link set wire up
  ip -n "parcc-host$number" link set lo up
done
PARCC_IS_REMOTE_SHELL=1 ip netns exec parcc-host1 \
  mpirun --allow-run-as-root --host 192.0.2.1:2,192.0.2.2:2 --bind-to none \
  --mca plm_rsh_agent "$(realpath "$0")" --mca pml ob1 --mca btl self,tcp \
  --mca mpi_yield_when_idle 1 "$@"
echo "bytes on the wire: $(ip netns exec parcc-host1 cat /sys/class/net/wire/statistics/{rx,tx}_bytes | xargs)" >&2
