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

// forgetRefusal lets later processes try again.
func (c *Client) forgetRefusal() { _ = os.Remove(c.RefusalFile) }

// lastRefusal returns when any process had this password refused, or zero. The caller holds c.mu.
func (c *Client) lastRefusal() time.Time {
	if !c.refusedAt.IsZero() {
		return c.refusedAt
	}
	info, err := os.Stat(c.RefusalFile)
	if err != nil {
		return time.Time{}
	}
	if noted, _ := os.ReadFile(c.RefusalFile); !bytes.Equal(noted, c.fingerprint()) {
		c.forgetRefusal() // the password has changed since
		return time.Time{}
	}
	return info.ModTime()
}

// fingerprint is long enough to let a mended password through at once, and too
// short to give one away.
func (c *Client) fingerprint() []byte {
	sum := sha256.Sum256([]byte(c.address + " " + c.password))
	return sum[:2]
}
