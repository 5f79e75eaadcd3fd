package sim

import "strconv"

const (
	hasHeight = 1 << 63
	viewBits  = 24
)

// Epoch returns the epoch of a view at a height, for protocols whose views start again at each height.
func Epoch(height, view uint64) uint64 { return hasHeight | height<<viewBits | view&(1<<viewBits-1) }

// EpochsBetween returns how many epochs were begun after one, up to and including a later one.
// The first view of a new height does not count, for no leader has failed.
func EpochsBetween(earlier, later uint64) uint64 {
	if later&hasHeight != 0 && earlier>>viewBits != later>>viewBits {
		return later & (1<<viewBits - 1)
	}
	return later - earlier
}

// FormatEpoch returns "3", or "3 at height 7" for what [Epoch] made.
func FormatEpoch(epoch uint64) string {
	if epoch&hasHeight == 0 {
		return strconv.FormatUint(epoch, 10)
	}
	return FormatEpoch(epoch&(1<<viewBits-1)) + " at height " + FormatEpoch(epoch&^hasHeight>>viewBits)
}
