#!/bin/sh
#SBATCH --job-name=simrun-shard
#SBATCH --requeue
#SBATCH --open-mode=append
#
# One task of the array. Arguments: SHARDS DIR TARGET FLAGS...
set -u
shards=$1 dir=$2
shift 2

"${SIMRUN:-simrun}" fuzz "$@" --shard "$SLURM_ARRAY_TASK_ID/$shards" --out "$dir" \
	--workers "${SLURM_CPUS_PER_TASK:-1}" --no-shrink
status=$?

case $status in
0 | 1 | 3)
	# The shard is done, whatever it found. The verdict is the merge's.
	exit 0
	;;
137)
	# Slurm requeues a task that is preempted or loses its node, but not one whose program was killed.
	if [ "${SLURM_RESTART_COUNT:-0}" -lt 5 ]; then
		scontrol requeue "${SLURM_ARRAY_JOB_ID}_$SLURM_ARRAY_TASK_ID"
	fi
	;;
esac
exit $status
