// Package stories has the tests that hold stories about etcd/raft to their traces.
package stories
