package browser

import (
	"context"
	"encoding/binary"
	"net"
	"net/netip"
	"slices"
	"strconv"
	"strings"
)

// public reports whether addr belongs to the Internet at large.
func public(addr netip.Addr) bool {
	addr = plain(addr)
	within := func(network string) bool { return netip.MustParsePrefix(network).Contains(addr) }
	switch b := addr.As16(); {
	case within("64:ff9b::/96"): // NAT64 and 6to4 lead to the IPv4 address inside them.
		return public(netip.AddrFrom4([4]byte(b[12:])))
	case within("2002::/16"):
		return public(netip.AddrFrom4([4]byte(b[2:6])))
	case addr.Is6():
		return within("2000::/3")
	}
	return addr.IsGlobalUnicast() && !addr.IsPrivate() && !slices.ContainsFunc([]string{
		"0.0.0.0/8",        // this network
		"100.64.0.0/10",    // carriers' NAT and VPNs
		"168.63.129.16/32", // Azure's host agent
		"192.0.0.0/24",     // protocol assignments
		"240.0.0.0/4",      // reserved
	}, within)
}

// plain strips the wrappings that keep an address from matching its network.
func plain(addr netip.Addr) netip.Addr { return addr.Unmap().WithZone("") }

// only returns networks that hold nothing but addrs.
func only(addrs ...netip.Addr) []netip.Prefix {
	networks := make([]netip.Prefix, len(addrs))
	for i, addr := range addrs {
		networks[i] = netip.PrefixFrom(plain(addr), plain(addr).BitLen())
	}
	return networks
}

func loopback() []netip.Addr {
	return []netip.Addr{netip.AddrFrom4([4]byte{127, 0, 0, 1}), netip.IPv6Loopback()}
}

func canonical(host string) string { return strings.TrimSuffix(strings.ToLower(host), ".") }

// isLocalhost reports whether browsers take host for this machine without asking DNS.
func isLocalhost(host string) bool { return strings.HasSuffix("."+host, ".localhost") }

// resolve returns the addresses of host, or none if the lookup fails.
func resolve(ctx context.Context, host string) []netip.Addr {
	if addr, ok := parseAddr(host); ok {
		return []netip.Addr{addr}
	}
	if isLocalhost(host) {
		return loopback()
	}
	addrs, _ := net.DefaultResolver.LookupNetIP(ctx, "ip", host)
	return addrs
}

// parseAddr reads an address as browsers do, for which 127.1, 0x7f.0.0.1 and
// 2130706433 all spell 127.0.0.1.
func parseAddr(host string) (netip.Addr, bool) {
	if addr, err := netip.ParseAddr(host); err == nil {
		return addr, true
	}
	parts := strings.Split(host, ".")
	if len(parts) > 4 {
		return netip.Addr{}, false
	}
	var value uint64
	for i, part := range parts {
		bits := 8
		if i == len(parts)-1 {
			bits = 32 - 8*i
		}
		n, err := strconv.ParseUint(part, 0, bits)
		if err != nil {
			return netip.Addr{}, false
		}
		value = value<<bits | n
	}
	return netip.AddrFromSlice(binary.BigEndian.AppendUint32(nil, uint32(value)))
}
