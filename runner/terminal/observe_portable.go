//go:build !linux || portable || !(amd64 || arm64)

package terminal

func newObserver(int, *device) observer { return blind{} }
