package browser

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/chromedp/cdproto/log"
	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/cdproto/runtime"
	"github.com/chromedp/chromedp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/quorumsim/quorumsim/report/page"
	"github.com/quorumsim/quorumsim/scenario"
)

// A browser is a tab of Chromium that notes every complaint on its console, and every request but for the page itself.
type browser struct {
	ctx        context.Context
	mutex      sync.Mutex
	url        string
	complaints []string
}

func newBrowser(t testing.TB) *browser {
	t.Helper()
	path, err := exec.LookPath("chromium")
	if err != nil && os.Getenv("CI") != "true" {
		t.Skip("chromium is not on the PATH")
	}
	require.NoError(t, err)
	options := append(chromedp.DefaultExecAllocatorOptions[:], chromedp.ExecPath(path), chromedp.DisableGPU,
		chromedp.Flag("disable-quic", true), chromedp.Flag("disable-component-update", true), chromedp.WSURLReadTimeout(2*time.Minute))
	if os.Geteuid() == 0 { // Chromium does not start as root otherwise.
		options = append(options, chromedp.NoSandbox)
	}
	ctx, stop := context.WithTimeout(context.Background(), 5*time.Minute)
	t.Cleanup(stop)
	ctx, stop = chromedp.NewExecAllocator(ctx, options...)
	t.Cleanup(stop)
	b := new(browser)
	b.ctx, stop = chromedp.NewContext(ctx)
	t.Cleanup(stop)
	require.NoError(t, chromedp.Listen(b.ctx, b.hear))
	b.do(t, chromedp.EmulateViewport(1440, 900))
	return b
}

func (b *browser) hear(event any) {
	b.mutex.Lock()
	defer b.mutex.Unlock()
	switch e := event.(type) {
	case *network.EventRequestWillBeSent:
		if url := e.Request.URL; url != b.url && !strings.HasPrefix(url, "data:") {
			b.complaints = append(b.complaints, "request for "+url)
		}
	case *runtime.EventExceptionThrown:
		b.complaints = append(b.complaints, fmt.Sprintf("%s %+v", e.ExceptionDetails.Text, e.ExceptionDetails.Exception))
	case *runtime.EventConsoleAPICalled:
		b.complaints = append(b.complaints, fmt.Sprint("console.", e.Type))
	case *log.EventEntryAdded:
		b.complaints = append(b.complaints, e.Entry.Text)
	}
}

// heard returns the complaints since it was last called.
func (b *browser) heard() (complaints []string) {
	b.mutex.Lock()
	defer b.mutex.Unlock()
	complaints, b.complaints = b.complaints, nil
	return complaints
}

func (b *browser) do(t testing.TB, actions ...chromedp.Action[chromedp.Void]) {
	t.Helper()
	require.NoError(t, chromedp.Do(b.ctx, actions...))
}

// eval returns the value of an expression once the page has been painted.
func eval[T any](t testing.TB, b *browser, expression string) T {
	t.Helper()
	painted := "new Promise(requestAnimationFrame).then(() => " + expression + ")"
	value, err := chromedp.Run(b.ctx, chromedp.Evaluate[T](painted, chromedp.EvalAwaitPromise))
	require.NoError(t, err, expression)
	return value
}

func (b *browser) text(t testing.TB, selector string) string {
	t.Helper()
	return eval[string](t, b, fmt.Sprintf("document.querySelector(%q).innerText", selector))
}

func (b *browser) await(t testing.TB, condition string) {
	t.Helper()
	_, err := chromedp.Run(b.ctx, chromedp.Poll[bool]("Boolean("+condition+")"))
	require.NoError(t, err, condition)
}

func write(t testing.TB, target *scenario.Target, s *scenario.Scenario) (path string, size int) {
	t.Helper()
	var contents strings.Builder
	require.NoError(t, page.Write(&contents, target, s))
	path = filepath.Join(t.TempDir(), "run.html")
	require.NoError(t, os.WriteFile(path, []byte(contents.String()), 0o644))
	return path, contents.Len()
}

// open shows a page, and fails the test if it has complained by the end.
func (b *browser) open(t testing.TB, path string) {
	t.Helper()
	b.mutex.Lock()
	b.url = "file://" + filepath.ToSlash(path)
	b.mutex.Unlock()
	t.Cleanup(func() { assert.Empty(t, b.heard()) })
	b.do(t, chromedp.Navigate(b.url))
	b.await(t, "document.body.dataset.ready")
}
