package primarybackup

import "slices"

// Primary is the node that takes writes.
const Primary = 1

// Host is the network, the log on disk and the state machine of one node.
type Host interface {
	Send(to int, message any)
	Append(records ...[]byte)
	Sync()
	Apply(number int, record []byte)
}

// Ship carries the records that follow the first After, and how many are committed.
type Ship struct {
	After, Committed int
	Records          [][]byte
}

// Ack says how many records a backup has logged.
type Ack struct{ Logged int }

// A Store is the primary or a backup.
type Store struct {
	// SyncFirst makes the primary ship only what is durable on its own disk.
	SyncFirst bool

	host    Host
	log     [][]byte
	applied int
	acked   []int // by backup, on the primary
}

// Open starts one of two or more nodes from its log.
func Open(nodes int, log [][]byte, host Host) *Store {
	return &Store{host: host, log: slices.Clone(log), acked: make([]int, nodes-1)}
}

// Write replicates a record. It is for the primary.
func (s *Store) Write(record []byte) {
	s.log = append(s.log, record)
	s.host.Append(record)
	if s.SyncFirst {
		s.host.Sync()
		s.Resend()
	} else {
		s.Resend()
		s.host.Sync()
	}
}

// Resend ships each backup what it has not acknowledged. The primary's host calls it now and then.
func (s *Store) Resend() {
	for i, acked := range s.acked {
		s.host.Send(Primary+1+i, Ship{acked, s.applied, slices.Clip(s.log[acked:])})
	}
}

// Step handles a message.
func (s *Store) Step(from int, message any) {
	switch m := message.(type) {
	case Ship:
		known := len(s.log) - m.After // how many of the records it has already
		if known >= 0 && known < len(m.Records) {
			s.log = append(s.log, m.Records[known:]...)
			s.host.Append(m.Records[known:]...)
			s.host.Sync()
		}
		s.host.Send(Primary, Ack{len(s.log)})
		s.applyUpTo(min(m.Committed, len(s.log)))
	case Ack:
		backup := from - Primary - 1
		s.acked[backup] = max(s.acked[backup], min(m.Logged, len(s.log)))
		s.applyUpTo(slices.Min(s.acked))
	}
}

func (s *Store) applyUpTo(number int) {
	for s.applied < number {
		s.applied++
		s.host.Apply(s.applied, s.log[s.applied-1])
	}
}
