//go:build linux

package main

import (
	"bytes"
	"io"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"sync"
)

var _ = add(map[string]func(){"tls": func() { web(false) }, "http2": func() { web(true) }})

// web makes several large requests at once, over TLS and through a proxy.
func web(http2 bool) {
	server := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Protocol", r.Proto)
		must(w.Write(must(io.ReadAll(r.Body))))
	}))
	server.EnableHTTP2 = http2
	server.StartTLS()
	forward := httputil.NewSingleHostReverseProxy(must(url.Parse(server.URL)))
	forward.Transport = server.Client().Transport
	proxy := httptest.NewServer(forward)

	var requests sync.WaitGroup
	answers := make([][]any, 4)
	for i := range answers {
		requests.Go(func() {
			response := must(proxy.Client().Post(proxy.URL, "", bytes.NewReader(pattern(i*400_000))))
			answers[i] = []any{response.Status, response.Header.Get("Protocol"), must(io.ReadAll(response.Body))}
		})
	}
	requests.Wait()
	for i, answer := range answers {
		see("answer", i)(answer...)
	}
	proxy.Close()
	server.Close()
}
