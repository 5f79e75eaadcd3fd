package child

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"io"
)

const keptOutput = 64 << 10

// A transcript is the part of what a child has printed that can explain its death.
type transcript struct {
	tail   []byte
	signal []byte // the start of the runtime's report of a signal, which the stacks after it may push out of the tail
}

func (t *transcript) add(line []byte) {
	t.tail = append(t.tail, line...)
	if bytes.HasPrefix(line, []byte("PC=")) && t.signal == nil {
		const heading = 200 // bytes of the line before
		t.signal = bytes.Clone(signalReport.Find(t.tail[max(len(t.tail)-len(line)-heading, 0):]))
	}
	if len(t.tail) > 2*keptOutput {
		t.tail = t.tail[:copy(t.tail, t.tail[len(t.tail)-keptOutput:])]
	}
}

// readFrame returns a child's next frame, or an empty one if it has ended. What comes before goes into the transcript.
func readFrame[Response any](output *bufio.Reader, printed *transcript) (f frame[Response]) {
	for {
		line, err := output.ReadSlice('\n')
		goesOn := errors.Is(err, bufio.ErrBufferFull)
		if data, ok := bytes.CutPrefix(line, []byte(frameMark)); ok {
			data = bytes.Clone(data)
			if goesOn {
				rest, _ := output.ReadBytes('\n')
				data = append(data, rest...)
			}
			if json.Unmarshal(data, &f) == nil {
				return f
			}
			f, line = frame[Response]{}, data // A death has cut it short, and its report may begin on this line.
		}
		printed.add(line)
		if err != nil && !goesOn {
			return f
		}
	}
}

// A resumingWriter passes on the output of work that may be begun several times, with no part of it twice.
type resumingWriter struct {
	to      io.Writer
	written int64 // over all attempts
	offset  int64 // in this one
}

func (w *resumingWriter) Write(data []byte) (int, error) {
	repeated := min(w.written-w.offset, int64(len(data)))
	w.offset += int64(len(data))
	w.written = max(w.written, w.offset)
	_, err := w.to.Write(data[repeated:])
	return len(data), err
}
