// Package network tells the public internet from the user's own machines.
package network

import (
	"net/netip"
	"slices"
	"strings"
	"sync"
)

// reserved are the ranges beyond those that netip knows. Clouds keep their metadata services in some.
var reserved = sync.OnceValue(func() (prefixes []netip.Prefix) {
	for prefix := range strings.FieldsSeq("0.0.0.0/8 100.64.0.0/10 168.63.129.16/32 192.0.0.0/24 240.0.0.0/4 ::/96 64:ff9b:1::/48 2001::/32 fec0::/10") {
		prefixes = append(prefixes, netip.MustParsePrefix(prefix))
	}
	return prefixes
})

// IsPublic reports whether an address is none of loopback, private, link-local
// or otherwise local, also where IPv6 only wraps such an IPv4 address.
func IsPublic(address netip.Addr) bool {
	address = address.Unmap().WithZone("")
	switch octets := address.As16(); {
	case netip.MustParsePrefix("64:ff9b::/96").Contains(address):
		address = netip.AddrFrom4([4]byte(octets[12:]))
	case netip.MustParsePrefix("2002::/16").Contains(address):
		address = netip.AddrFrom4([4]byte(octets[2:]))
	}
	return address.IsGlobalUnicast() && !address.IsPrivate() &&
		!slices.ContainsFunc(reserved(), func(prefix netip.Prefix) bool { return prefix.Contains(address) })
}

// Literal returns what a "host:port" stands for if that takes no look-up: an IP
// address, or localhost.
func Literal(hostPort string) []netip.AddrPort {
	spellings := []string{strings.ToLower(strings.TrimSpace(hostPort))}
	if port, isLocal := strings.CutPrefix(spellings[0], "localhost:"); isLocal {
		spellings = []string{"127.0.0.1:" + port, "[::1]:" + port}
	}
	var targets []netip.AddrPort
	for _, spelling := range spellings {
		if target, err := netip.ParseAddrPort(spelling); err == nil {
			targets = append(targets, netip.AddrPortFrom(target.Addr().Unmap(), target.Port()))
		}
	}
	return targets
}

// IsLocalName reports whether a host's name means something only on the user's own network.
func IsLocalName(host string) bool {
	labels := strings.Split(strings.TrimSuffix(strings.ToLower(host), "."), ".")
	return len(labels) == 1 || slices.Contains(strings.Fields("localhost local internal intranet lan home corp arpa test"), labels[len(labels)-1])
}
