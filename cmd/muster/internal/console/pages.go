// Package console is the lobby debugger in the browser: its pages, and the API that works out what they draw.
//
// The pages hold no lobby rules. Every picture is a fold of the lobby's records by the projections.
package console

import (
	"bytes"
	"crypto/sha256"
	"embed"
	"fmt"
	"net/http"
	"path"
	"time"
)

//go:embed web
var web embed.FS

// policy lets a page load its own files and reach its own origin, and lets no string become markup or script.
const policy = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; " +
	"base-uri 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'"

// The system's table of types is not used: some give .js as text/plain, which browsers refuse for a module.
var contentTypes = map[string]string{
	".html": "text/html; charset=utf-8",
	".css":  "text/css; charset=utf-8",
	".js":   "text/javascript; charset=utf-8",
	".svg":  "image/svg+xml",
}

// Pages serves the console's files at / and under /assets/. They hold no lobby's data, and so need no token.
func Pages() http.Handler {
	mux := http.NewServeMux()
	mux.HandleFunc("GET /{$}", func(w http.ResponseWriter, r *http.Request) { serveFile(w, r, "/index.html") })
	mux.HandleFunc("GET /assets/", func(w http.ResponseWriter, r *http.Request) { serveFile(w, r, r.URL.Path) })
	return mux
}

func serveFile(w http.ResponseWriter, r *http.Request, name string) {
	data, err := web.ReadFile("web" + name)
	if err != nil {
		http.NotFound(w, r)
		return
	}
	header := w.Header()
	header.Set("Content-Type", contentTypes[path.Ext(name)])
	header.Set("Content-Security-Policy", policy)
	header.Set("X-Content-Type-Options", "nosniff")
	header.Set("Referrer-Policy", "no-referrer")
	header.Set("Cache-Control", "no-cache")
	header.Set("ETag", fmt.Sprintf(`"%x"`, sha256.Sum256(data)))
	http.ServeContent(w, r, name, time.Time{}, bytes.NewReader(data))
}
