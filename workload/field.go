package workload

import (
	"encoding/binary"
	"errors"
)

// Commands and snapshots are made of fields: a length, and then so many bytes.

var errSnapshot = errors.New("the snapshot is damaged")

// oneByteLengths is how many lengths a varint holds in one byte.
const oneByteLengths = 0x80

func appendField[T string | []byte](buffer []byte, field T) []byte {
	return append(binary.AppendUvarint(buffer, uint64(len(field))), field...)
}

// cutField undoes appendField. The field's capacity is clipped, so appending to it copies it.
func cutField(data []byte) (field, rest []byte, ok bool) {
	if len(data) > 0 && int(data[0]) < min(len(data), oneByteLengths) { // Nearly all are this short.
		end := 1 + int(data[0])
		return data[1:end:end], data[end:], true
	}
	length, n := binary.Uvarint(data)
	if n <= 0 || length > uint64(len(data)-n) {
		return nil, nil, false
	}
	end := n + int(length)
	return data[n:end:end], data[end:], true
}
