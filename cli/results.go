package cli

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"sync"
)

// A resultWriter is standard output. It remembers the first write that failed, so that no command need check
// each line, and none can end well with its result lost.
type resultWriter struct {
	file *os.File

	mu     sync.Mutex // work that an interruption has left behind may still write
	failed error
}

func (w *resultWriter) Write(data []byte) (int, error) {
	n, err := w.file.Write(data)
	if err == nil {
		return n, nil
	}
	if inner, ok := errors.AsType[*fs.PathError](err); ok {
		err = inner.Err
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.failed == nil {
		w.failed = fmt.Errorf("cannot write the result: %w", err)
	}
	return n, w.failed
}

func (w *resultWriter) err() error {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.failed
}
