//go:build !unix

package plugintest

import "os"

var freezeSignal, thawSignal os.Signal
