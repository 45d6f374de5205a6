package sftp

import (
	"bytes"
	"testing"
)

func FuzzListing(f *testing.F) {
	const header = "\x00\x00\x00\x00\x68\x00\x00\x00\x01"
	f.Add([]byte(header + "\x00\x00\x00\x01" + "\x00\x00\x00\x01a" + "\x00\x00\x00\x00" + "\x00\x00\x00\x05" + "\x00\x00\x00\x00\x00\x00\x00\x07\x00\x00\x81\xa4"))
	f.Add([]byte(header + "\xff\xff\xff\xff" + "\x00\x00\x00\x02.." + "\x00\x00\x00\x00" + "\x80\x00\x00\x00\xff\xff\xff\xff"))
	f.Add([]byte("\x00\x00\x00\x00\x65\x00\x00\x00\x01\x00\x00\x00\x02"))
	f.Fuzz(func(t *testing.T, packet []byte) {
		if len(packet) < headerBytes { // the channel passes on none so short
			return
		}
		page, err := bodyOf(packet, packetNames)
		if err != nil {
			return
		}
		entries, _ := appendEntries(nil, page)
		for _, entry := range entries {
			if name := entry.Name(); name == "." || name == ".." || !bytes.Contains(packet, []byte(name)) || entry.Size() < 0 {
				t.Errorf("it lists %q, of %d bytes", name, entry.Size())
			}
		}
	})
}
