// Package pbft puts the PBFT library of this module under test.
//
// [Target] runs unmodified replicas and the protocol's own client. Node n1 is replica 0, the first primary.
// Byzantine nodes run the same code, and lie by changing messages on their way out; they hold the keys of the
// faulty nodes and no others.
package pbft
