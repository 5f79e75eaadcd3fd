package workload

import (
	"encoding/binary"
	"errors"
)

// Commands and snapshots are made of fields: a length, and then so many bytes.

var errSnapshot = errors.New("the snapshot is damaged")

func appendField[T string | []byte](buffer []byte, field T) []byte {
	return append(binary.AppendUvarint(buffer, uint64(len(field))), field...)
}

// cutField undoes appendField. The field's capacity is clipped, so appending to it copies it.
func cutField(data []byte) (field, rest []byte, ok bool) {
	length, n := binary.Uvarint(data)
	if n <= 0 || length > uint64(len(data)-n) {
		return nil, nil, false
	}
	end := n + int(length)
	return data[n:end:end], data[end:], true
}
