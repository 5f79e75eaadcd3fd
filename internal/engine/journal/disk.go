// Package journal is what a disk holds: logs of records, and the order in which they were written to,
// by which a crash takes back the writes that were not durable.
package journal

// A Disk is some logs. Writes reach it in the order in which they were made, across all of them.
type Disk struct {
	Writes  uint64 // made so far
	Durable uint64 // so many of them can no longer be taken back
	logs    []namedLog
}

type namedLog struct {
	name string
	log  interface {
		rollBack(keep uint64, tear Dice)
		corrupt(Dice)
	}
}

// Dice decide where a write tears, and what is damaged.
type Dice interface{ IntN(n int) int }

// RollBack takes back the writes after the first keep. With dice, a part of the earliest of them may stay.
func (d *Disk) RollBack(keep uint64, tear Dice) {
	for _, l := range d.logs {
		l.log.rollBack(keep, tear)
	}
	d.Writes = keep
}

// Erase removes every log.
func (d *Disk) Erase() { d.logs = nil }

// Corrupt damages one of the logs: it flips a bit of a log of bytes, and takes the last few records from any other.
func (d *Disk) Corrupt(dice Dice) {
	if len(d.logs) > 0 {
		d.logs[dice.IntN(len(d.logs))].log.corrupt(dice)
	}
}
