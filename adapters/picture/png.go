package picture

import (
	"bytes"
	"encoding/binary"
	"hash/crc32"
)

// withoutDamagedNotes drops a PNG's optional chunks, such as a colour profile, whose
// checksum is wrong. Browsers pass over them, so such files are about, but decoders do not.
func withoutDamagedNotes(data []byte) []byte {
	const signature, framing = "\x89PNG\r\n\x1a\n", 12
	rest, isPNG := bytes.CutPrefix(data, []byte(signature))
	if !isPNG {
		return data
	}
	kept := []byte(signature)
	for len(rest) >= framing {
		size := int64(binary.BigEndian.Uint32(rest)) + framing
		if size > int64(len(rest)) {
			break
		}
		chunk := rest[:size]
		if optional := chunk[4]&0x20 != 0; !optional || crc32.ChecksumIEEE(chunk[4:size-4]) == binary.BigEndian.Uint32(chunk[size-4:]) {
			kept = append(kept, chunk...)
		}
		rest = rest[size:]
	}
	return append(kept, rest...)
}
