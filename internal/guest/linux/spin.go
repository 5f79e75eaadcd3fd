//go:build linux && (amd64 || arm64)

package linux

// Running takes no time, so goroutines that spin until some time has passed would never stop. Some time therefore passes
// after maxTurns turns in one step, or many readings of the clock. It grows with the time that they have spun, or a program
// that retries without a pause would take minutes for each simulated second.

const (
	maxTurns     = 10_000
	shortestSpin = 1e6
	longestSpin  = 100e6
	spinShare    = 8 // of the time so far
)

var spin struct{ since, until int64 }

// spinTime returns how long goroutines spin on, given the time to the next timer, or -1.
func spinTime(toTimer int64) int64 {
	if now > spin.until+shortestSpin {
		spin.since = now
	}
	length := min((now-spin.since)/spinShare, longestSpin)
	if toTimer >= 0 {
		length = min(length, toTimer)
	}
	length = max(length, shortestSpin)
	spin.until = now + length
	return length
}

func (kernel) PollsClock() { process.Sleep(spinTime(-1)) }
