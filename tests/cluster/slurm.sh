# A one-node SLURM on loopback, which stops when the script that sourced this ends.
# Its config must lie in SLURM's default folder: the job-step plugin drops SLURM_CONF.
SLURM_FOLDER=${SLURM_FOLDER:-/etc/slurm}

stop_slurm() {
    scancel --user=root 2>/dev/null || true
    kill "${slurm_daemons[@]}" 2>/dev/null || true
    wait "${slurm_daemons[@]}" 2>/dev/null || true
    rm -f "$SLURM_FOLDER/slurm.conf" "$SLURM_FOLDER/gres.conf"
}

start_slurm() {
    local state=$1 node file
    for file in "$SLURM_FOLDER"/{slurm,gres}.conf ${SLURM_CONF:+"$SLURM_CONF"}; do
        if [[ -e $file ]]; then
            echo "$file exists, so this machine has a SLURM of its own. Nothing was changed." >&2
            exit 1
        fi
    done
    node=$(hostname -s)
    mkdir -p "$state"/{controller,node} "$SLURM_FOLDER"
    slurm_daemons=()
    trap stop_slurm EXIT

    cat >"$SLURM_FOLDER/slurm.conf" <<CONF
ClusterName=arithlens-test
SlurmctldHost=$node(127.0.0.1)
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
SlurmUser=root
AuthInfo=socket=$state/munge.socket
StateSaveLocation=$state/controller
SlurmdSpoolDir=$state/node
SlurmctldPidFile=$state/controller.pid
SlurmdPidFile=$state/node.pid
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
MpiDefault=none
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SchedulerParameters=batch_sched_delay=0
SlurmdParameters=config_overrides
JobCompType=jobcomp/filetxt
JobCompLoc=$state/jobs.txt
MinJobAge=3600
GresTypes=gpu
NodeName=$node NodeAddr=127.0.0.1 CPUs=$(($(nproc) < 4 ? 4 : $(nproc))) RealMemory=64000 Gres=gpu:1
PartitionName=test Nodes=$node Default=YES MaxTime=INFINITE State=UP
CONF
    echo "Name=gpu File=/dev/null" >"$SLURM_FOLDER/gres.conf"

    mungekey --create --force --keyfile="$state/munge.key"
    munged --foreground --force --key-file="$state/munge.key" --socket="$state/munge.socket" \
        --pid-file="$state/munge.pid" --seed-file="$state/munge.seed" &>"$state/munge.log" &
    slurm_daemons+=($!)
    sleep 1
    slurmctld -D -c &>"$state/controller.log" &
    slurm_daemons+=($!)
    slurmd -D &>"$state/node.log" &
    slurm_daemons+=($!)
    for _ in $(seq 30); do
        [[ $(sinfo --noheader --format=%t 2>/dev/null) == idle ]] && return
        sleep 1
    done
    echo "SLURM did not start. Its logs are in $state." >&2
    exit 1
}
