package setup

import (
	"context"
	"net"
	"net/netip"
	"slices"
	"strconv"
	"time"
)

// Loopback is the host that everything listens on and dials unless told otherwise.
const Loopback = "127.0.0.1"

// hostNameAddress is what Debian and Ubuntu give the host's name. Without +ip, srcds listens for RCON there alone.
const hostNameAddress = "127.0.1.1"

// knockTime is ample for a connection that never leaves the machine.
const knockTime = time.Second

// ownAddresses returns this machine's addresses, the likeliest first. The engine knows only IPv4.
func ownAddresses() []string {
	own := []string{Loopback, hostNameAddress}
	assigned, _ := net.InterfaceAddrs() // the first two will have to do
	for _, address := range assigned {
		if prefix, err := netip.ParsePrefix(address.String()); err == nil && prefix.Addr().Is4() && !slices.Contains(own, prefix.Addr().String()) {
			own = append(own, prefix.Addr().String())
		}
	}
	return own
}

// findListener returns the first of this machine's addresses that accepts a connection on a port, or "".
// It sends nothing, because the engine counts each wrong password towards a ban.
func findListener(ctx context.Context, port int) string {
	dialer := net.Dialer{Timeout: knockTime}
	for _, host := range ownAddresses() {
		if conn, err := dialer.DialContext(ctx, "tcp", net.JoinHostPort(host, strconv.Itoa(port))); err == nil {
			_ = conn.Close()
			return host
		}
	}
	return ""
}
