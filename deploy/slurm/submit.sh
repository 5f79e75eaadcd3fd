#!/bin/sh
# Submits a campaign as a job array, and its merge to follow. Prints the two job ids.
#
#   deploy/slurm/submit.sh 16 campaign raft --seeds 1..100000000
#
# DIR and the program (simrun, or $SIMRUN) must be on a file system that all nodes share.
# For a target that simrun builds on demand, let $SIMRUN be what `simrun build TARGET -o FILE` writes.
# Choose the partition, account and time limit with sbatch's own variables, such as SBATCH_PARTITION.
# Submitting the same command again goes on where the shards stopped.
set -eu

case ${1:-} in
'' | 0* | *[!0-9]*) set -- ;;
esac
if [ $# -lt 4 ]; then
	echo "usage: $0 SHARDS DIR TARGET --seeds A..B [FLAGS...]" >&2
	exit 2
fi
shards=$1 dir=$2
shift 2
here=$(dirname "$0")
mkdir -p -- "$dir"

# Slurm reads a % in the name of a log as a pattern.
logs=$(printf %s "$dir" | sed 's/%/%%/g')
array=$(sbatch --parsable --array="0-$((shards - 1))" --cpus-per-task="${CPUS_PER_SHARD:-1}" \
	--output="$logs/shard-%a.log" "$here/shard.sbatch" "$shards" "$dir" "$@")
array=${array%%;*}
merge=$(sbatch --parsable --dependency="afterany:$array" --output="$logs/merge.log" "$here/merge.sbatch" "$dir")
echo "$array ${merge%%;*}"
