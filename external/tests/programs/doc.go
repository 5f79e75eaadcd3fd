// Package programs has the tests of the targets that are whole programs. The first run builds etcd and NATS, which takes minutes.
package programs
