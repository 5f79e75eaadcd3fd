package frame

// An IP is an address of IPv4.
type IP uint32

// Node k has the address 10.0.0.k, and the clients follow the nodes.
const (
	Network  IP = 10 << 24
	MaskBits    = 16
	Loopback IP = 127<<24 | 1
)

// IsLoopback reports whether the address is one by which any machine reaches itself.
func (ip IP) IsLoopback() bool { return ip>>24 == Loopback>>24 }

// Host returns the number of the machine that has the address, or 0 if it is outside the network.
func (ip IP) Host() int {
	if ip>>(32-MaskBits) != Network>>(32-MaskBits) {
		return 0
	}
	return int(ip - Network)
}

// An Address is an IP and a port, as a frame holds them.
type Address int64

// At returns the address of a port.
func (ip IP) At(port uint16) Address { return Address(ip)<<16 | Address(port) }

// IP returns the address without its port.
func (a Address) IP() IP { return IP(a >> 16) }

// Port returns the port.
func (a Address) Port() uint16 { return uint16(a) }
