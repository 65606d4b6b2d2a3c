package network_test

import (
	"net/netip"
	"strings"
	"testing"

	"mirror/domain/network"
)

func TestOnlyAddressesOfTheInternetArePublic(t *testing.T) {
	for want, addresses := range map[bool]string{
		true: "192.0.2.1 203.0.113.9 172.32.0.1 2001:db8::1 ::ffff:192.0.2.1 64:ff9b::192.0.2.1",
		false: "127.0.0.1 127.9.9.9 0.0.0.0 0.1.2.3 10.0.0.1 172.16.0.1 192.168.1.1 169.254.1.1 100.64.0.1 224.0.0.1 255.255.255.255 " +
			":: ::1 fe80::1%eth0 fd00::1 fec0::1%eth0 ff02::1 ::ffff:127.0.0.1 ::10.0.0.1 64:ff9b::10.0.0.1 2002:7f00:1::",
	} {
		for address := range strings.FieldsSeq(addresses) {
			if network.IsPublic(netip.MustParseAddr(address)) != want {
				t.Errorf("%s is public: %v", address, !want)
			}
		}
	}
}
