package access

import (
	"net/netip"
	"strings"

	"github.com/sourcemod-mcp/sourcemod-mcp/router"
	"github.com/sourcemod-mcp/sourcemod-mcp/router/budget"
)

// Wrong passwords a minute. A name's allowance is the larger, so that no one
// address can use it up and shut the account's holder out.
const (
	maxWrongPerAddress = 10
	maxWrongPerName    = 30
)

// attempts limits the guessing of passwords.
type attempts struct{ byAddress, byName *budget.Set }

func newAttempts() attempts {
	return attempts{byAddress: budget.New(maxWrongPerAddress), byName: budget.New(maxWrongPerName)}
}

func (a attempts) spend(address, name string) error {
	if !a.byAddress.Spend(network(address)) {
		return router.Errorf(router.TooManyRequests, "more than %d wrong passwords a minute from this address; wait a minute", maxWrongPerAddress)
	}
	if !a.byName.Spend(strings.ToLower(name)) {
		return router.Errorf(router.TooManyRequests, "more than %d wrong passwords a minute for this name; wait a minute", maxWrongPerName)
	}
	return nil
}

func (a attempts) refund(address, name string) {
	a.byAddress.Refund(network(address))
	a.byName.Refund(strings.ToLower(name))
}

// network counts an IPv6 /64 as one address, since one household has a whole one.
func network(address string) string {
	ip, err := netip.ParseAddr(address)
	if err != nil {
		return address
	}
	if ip = ip.Unmap(); ip.Is6() {
		return netip.PrefixFrom(ip, 64).Masked().String()
	}
	return ip.String()
}
