#!/bin/sh
#SBATCH --job-name=simrun-merge
#
# Adds up the shards in DIR, and shrinks what failed. Its exit status is the campaign's.
exec "${SIMRUN:-simrun}" merge --out "$1/failures" -- "$1"
