#!/bin/sh
# make test-slurm: starts a one-node Slurm of its own in a scratch folder, runs tests/lua/slurm.lua on
# it, and stops it again. It needs root, as slurmd does.
set -eu
build=$1
[ "$(id -u)" = 0 ] || { echo "make test-slurm must be run as root" >&2; exit 1; }
scratch=$(mktemp -d)
chmod 755 "$scratch"
daemons=
stop() {
    scancel --user root 2>/dev/null || true
    # shellcheck disable=SC2086 # one word a daemon
    kill $daemons 2>/dev/null || true
    wait
    rm -rf "$scratch"
}

export SLURM_CONF="$scratch/slurm.conf"
node=$(hostname -s)
cat >"$SLURM_CONF" <<END
ClusterName=test
SlurmctldHost=$node(127.0.0.1)
SlurmctldPort=16817
SlurmdPort=16818
SlurmUser=root
AuthInfo=socket=$scratch/munge.socket,cred_expire=10
StateSaveLocation=$scratch/state
SlurmdSpoolDir=$scratch/spool
SlurmctldPidFile=$scratch/slurmctld.pid
SlurmdPidFile=$scratch/slurmd.pid
ProctrackType=proctrack/pgid
TaskPlugin=task/none
SlurmdParameters=config_overrides
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SchedulerParameters=batch_sched_delay=0,sched_interval=2
MaxArraySize=4
NodeName=$node NodeAddr=127.0.0.1 CPUs=2 State=UNKNOWN
PartitionName=main Nodes=ALL Default=YES MaxTime=INFINITE State=UP
PartitionName=short Nodes=ALL MaxTime=5 State=UP
END
trap stop EXIT
trap 'exit 130' INT TERM
mkdir "$scratch/state" "$scratch/spool"
mungekey --create --keyfile "$scratch/munge.key"
munged --foreground --force --socket "$scratch/munge.socket" --key-file "$scratch/munge.key" \
    --pid-file "$scratch/munged.pid" --seed-file "$scratch/munge.seed" >"$build/munged.log" 2>&1 &
daemons=$!
sleep 1
slurmctld -D >"$build/slurmctld.log" 2>&1 &
daemons="$daemons $!"
slurmd -D >"$build/slurmd.log" 2>&1 &
daemons="$daemons $!"
tries=0
until sinfo --noheader --format=%t 2>/dev/null | grep -qx idle; do
    tries=$((tries + 1))
    [ $tries -lt 60 ] || { echo "Slurm did not start; see $build/slurm*.log" >&2; exit 1; }
    sleep 1
done

rm -rf "$build/slurm-test"
"$build/squishy" run tests/lua/slurm.lua program="$build/squishy" --out "$build/slurm-test" --quiet | tee "$build/slurm-test.log"
passed=$(grep -c '^ok' "$build/slurm-test.log" || true)
failed=$(grep -c '^FAIL' "$build/slurm-test.log" || true)
echo "$passed passed, $failed failed"
[ "$failed" = 0 ] && [ "$passed" != 0 ]
