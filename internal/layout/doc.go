// Package layout has no code. Its tests hold the repository to the import directions in docs/architecture.md.
package layout
