package composer

import "strings"

// mergeBelow keeps typing from leaving a piece for each key.
const mergeBelow = 1024

// rope is text in pieces that never change, so that an edit beside a huge paste
// copies none of it and an undo step is just the old value.
type rope []string

func (r rope) len() int {
	total := 0
	for _, piece := range r {
		total += len(piece)
	}
	return total
}

// cut returns the bytes in [from, to), as far as they exist.
func (r rope) cut(from, to int) rope {
	var part rope
	for _, piece := range r {
		if start, end := max(from, 0), min(to, len(piece)); start < end {
			part = append(part, piece[start:end])
		}
		from, to = from-len(piece), to-len(piece)
	}
	return part
}

func (r rope) String() string { return strings.Join(r, "") }

func join(parts ...rope) rope {
	var whole rope
	for _, part := range parts {
		for _, piece := range part {
			if last := len(whole) - 1; last >= 0 && len(whole[last])+len(piece) < mergeBelow {
				whole[last] += piece
			} else if piece != "" {
				whole = append(whole, piece)
			}
		}
	}
	return whole
}

// lineEnd returns the offset of the first newline from at, or else the length.
func (r rope) lineEnd(at int) int {
	for _, piece := range r.cut(at, r.len()) {
		if i := strings.IndexByte(piece, '\n'); i >= 0 {
			return at + i
		}
		at += len(piece)
	}
	return at
}

// lineStart returns the offset that follows the last newline before at.
func (r rope) lineStart(at int) int {
	// A forward search is many times faster, so it rules out whole blocks first.
	const stride = 32 << 10
	for ; at > 0; at -= stride {
		if block := r.cut(at-stride, at).String(); strings.Contains(block, "\n") {
			return at - len(block) + strings.LastIndexByte(block, '\n') + 1
		}
	}
	return 0
}
