package garbage

import "sync"

var ballast struct {
	sync.Mutex
	blocks map[*byte]uint64
}

// AddBallast makes the heap look larger, so that collections are rarer, until the result is called.
// The memory is never touched, and so is not real.
func AddBallast(size uint64) (drop func()) {
	block := &make([]byte, size)[0]
	ballast.Lock()
	defer ballast.Unlock()
	if ballast.blocks == nil {
		ballast.blocks = map[*byte]uint64{}
	}
	ballast.blocks[block] = size
	return func() {
		ballast.Lock()
		defer ballast.Unlock()
		delete(ballast.blocks, block)
	}
}

// Ballast returns how many bytes of the heap are ballast.
func Ballast() (total uint64) {
	ballast.Lock()
	defer ballast.Unlock()
	for _, size := range ballast.blocks {
		total += size
	}
	return total
}
