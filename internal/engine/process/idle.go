//go:build linux && (amd64 || arm64)

package process

import (
	"slices"
	"sync"

	"github.com/quorumsim/quorumsim/internal/guest/frame"
)

const (
	// maxIdle is enough for five nodes that restart several times, and their clients. A large server's template takes 20 MB.
	maxIdle = 48
	// maxKeptBuffer is the most that a buffer may have held, for its template to be kept. It keeps that memory.
	maxKeptBuffer = frame.BufferSize >> 8
)

// idle has the templates that no process uses, the one that was last used last.
var idle struct {
	sync.Mutex
	templates []*template
}

func takeIdle(spec Spec) *template {
	idle.Lock()
	defer idle.Unlock()
	for i, t := range slices.Backward(idle.templates) {
		if t.serves(spec) {
			idle.templates = slices.Delete(idle.templates, i, i+1)
			return t
		}
	}
	return nil
}

func (t *template) serves(spec Spec) bool {
	own := &t.spec
	return (!t.usesOrigin || own.Origin == spec.Origin) &&
		own.Path == spec.Path && slices.Equal(own.Args, spec.Args) && slices.Equal(own.Env, spec.Env)
}

// release makes a template idle, or ends it.
func (t *template) release() {
	if t.exit != nil || t.highWater > maxKeptBuffer {
		t.end()
		return
	}
	t.input.Reset()
	idle.Lock()
	defer idle.Unlock()
	idle.templates = append(idle.templates, t)
	if len(idle.templates) > maxIdle {
		idle.templates[0].end()
		idle.templates = slices.Delete(idle.templates, 0, 1)
	}
}

// Shutdown ends the idle templates and waits for them, so that whoever waits for this process is told of their time.
func Shutdown() {
	idle.Lock()
	defer idle.Unlock()
	for _, t := range idle.templates {
		t.end()
	}
	idle.templates = nil
}
