// Package rcon is a client for the Source engine's remote console.
package rcon

import (
	"encoding/binary"
	"fmt"
	"io"
)

// Packet types. The protocol gives two of them the same number.
const (
	TypeResponse     = 0
	TypeCommand      = 2
	TypeAuthResponse = 2
	TypeAuth         = 3
)

// RefusedID is the id of the answer to a wrong password.
const RefusedID = -1

const (
	// packetOverhead is the id, the type and two NULs.
	packetOverhead = 10
	// maxPacketBytes is far above the 4 KB or so that servers send.
	maxPacketBytes = 1 << 20
)

// A Packet is the unit of the protocol, in either direction.
type Packet struct {
	ID, Type int32
	Body     []byte
}

// Append adds the packet's wire form to b.
func (p Packet) Append(b []byte) []byte {
	b = binary.LittleEndian.AppendUint32(b, uint32(len(p.Body)+packetOverhead))
	b = binary.LittleEndian.AppendUint32(b, uint32(p.ID))
	b = binary.LittleEndian.AppendUint32(b, uint32(p.Type))
	return append(append(b, p.Body...), 0, 0)
}

// ReadPacket reads one packet.
func ReadPacket(r io.Reader) (Packet, error) {
	var header [4]byte
	if _, err := io.ReadFull(r, header[:]); err != nil {
		return Packet{}, err
	}
	size := binary.LittleEndian.Uint32(header[:])
	if size < packetOverhead || size > maxPacketBytes {
		return Packet{}, fmt.Errorf("an RCON packet holds %d to %d bytes, not %d", packetOverhead, maxPacketBytes, size)
	}
	rest := make([]byte, size)
	if _, err := io.ReadFull(r, rest); err != nil {
		return Packet{}, err
	}
	return Packet{
		ID:   int32(binary.LittleEndian.Uint32(rest)),
		Type: int32(binary.LittleEndian.Uint32(rest[4:])),
		Body: rest[8 : size-2],
	}, nil
}
