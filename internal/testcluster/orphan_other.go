//go:build e2e && !linux

package testcluster

import "syscall"

// diesWithParent asks for nothing: only Linux can tie a process to its parent.
func diesWithParent() *syscall.SysProcAttr { return nil }
