package rcon

import (
	"bytes"
	"crypto/sha256"
	"os"
	"time"
)

// noteRefusal leaves word for later processes. Where it cannot, each has one try.
func (c *Client) noteRefusal() {
	if c.RefusalFile != "" {
		_ = os.WriteFile(c.RefusalFile, c.fingerprint(), 0o600)
	}
}

// refusedLately reports whether any process had this password refused within [RetryInterval].
func (c *Client) refusedLately() bool {
	info, err := os.Stat(c.RefusalFile)
	if err != nil || time.Since(info.ModTime()).Abs() >= RetryInterval {
		return false
	}
	noted, _ := os.ReadFile(c.RefusalFile)
	return bytes.Equal(noted, c.fingerprint())
}

// fingerprint is long enough to let a mended password through at once, and too
// short to give one away.
func (c *Client) fingerprint() []byte {
	sum := sha256.Sum256([]byte(c.address + " " + c.password))
	return sum[:2]
}
