// Package deploy has no code. Its folders run a sharded campaign on Slurm, Kubernetes and GitHub Actions,
// and its tests kill shards and check that the merge is still what one machine gives.
package deploy
