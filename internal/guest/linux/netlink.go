//go:build linux && (amd64 || arm64)

package linux

import (
	"encoding/binary"
	"syscall"

	"github.com/quorumsim/quorumsim/internal/guest/frame"
)

// A routeSocket answers the questions by which package net lists interfaces. Any other list is empty.
type routeSocket struct{ datagramSocket }

type networkInterface struct {
	name     string
	flags    uint32
	ip       frame.IP
	maskBits byte
}

var native = binary.LittleEndian

func (s *routeSocket) write(request []byte) (int, errno) { return s.sendTo(request, 0) }

func (s *routeSocket) sendTo(request []byte, _ frame.Address) (int, errno) {
	if len(request) < syscall.NLMSG_HDRLEN {
		return 0, syscall.EINVAL
	}
	var reply []byte
	add := func(kind uint16, body []byte) {
		reply = native.AppendUint32(reply, uint32(syscall.NLMSG_HDRLEN+len(body)))
		reply = native.AppendUint16(native.AppendUint16(reply, kind), syscall.NLM_F_MULTI)
		reply = native.AppendUint32(native.AppendUint32(reply, native.Uint32(request[8:])), 0) // its number, and our address
		reply = append(reply, body...)
	}
	const up = syscall.IFF_UP | syscall.IFF_RUNNING
	for i, each := range []networkInterface{{"lo", up | syscall.IFF_LOOPBACK, frame.Loopback, 8}, {"eth0", up, ownIP, frame.MaskBits}} {
		switch index := uint32(i + 1); native.Uint16(request[4:]) {
		case syscall.RTM_GETLINK:
			add(syscall.RTM_NEWLINK, each.link(index))
		case syscall.RTM_GETADDR:
			add(syscall.RTM_NEWADDR, each.address(index))
		}
	}
	add(syscall.NLMSG_DONE, make([]byte, 4))
	s.put(0, reply)
	return len(request), 0
}

// link returns an ifinfomsg with its attributes.
func (n networkInterface) link(index uint32) []byte {
	const mtu = 1500
	body := make([]byte, syscall.SizeofIfInfomsg)
	native.PutUint32(body[4:], index)
	native.PutUint32(body[8:], n.flags)
	body = appendAttribute(body, syscall.IFLA_IFNAME, []byte(n.name+"\x00"))
	return appendAttribute(body, syscall.IFLA_MTU, native.AppendUint32(nil, mtu))
}

// address returns an ifaddrmsg with its attribute.
func (n networkInterface) address(index uint32) []byte {
	body := native.AppendUint32([]byte{syscall.AF_INET, n.maskBits, 0, 0}, index)
	return appendAttribute(body, syscall.IFA_ADDRESS, binary.BigEndian.AppendUint32(nil, uint32(n.ip)))
}

func appendAttribute(body []byte, kind uint16, value []byte) []byte {
	body = native.AppendUint16(native.AppendUint16(body, uint16(syscall.SizeofRtAttr+len(value))), kind)
	padding := -len(value) & (syscall.RTA_ALIGNTO - 1)
	return append(append(body, value...), make([]byte, padding)...)
}
