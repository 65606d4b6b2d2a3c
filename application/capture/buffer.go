// Package capture keeps the output of commands within bounds.
package capture

import (
	"fmt"
	"strings"
	"sync"
)

// Buffer is a writer that keeps the start and the end of what it gets. It is safe
// for concurrent use.
type Buffer struct {
	// Head and Tail are the bytes to keep of each.
	Head, Tail int

	mu sync.Mutex
	// tail may grow to twice its share, so that it is seldom moved.
	head, tail []byte
	size       int64
}

func (b *Buffer) Write(p []byte) (int, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.size += int64(len(p))
	room := min(b.Head-len(b.head), len(p))
	b.head = append(b.head, p[:room]...)
	rest := p[max(room, len(p)-b.Tail):]
	if len(b.tail)+len(rest) > 2*b.Tail {
		b.tail = append(b.tail[:0], b.tail[len(b.tail)-b.Tail:]...)
	}
	b.tail = append(b.tail, rest...)
	return len(p), nil
}

// Size is the number of bytes that were written.
func (b *Buffer) Size() int64 {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.size
}

// String returns what was kept, with a line that counts what was not.
func (b *Buffer) String() string {
	b.mu.Lock()
	defer b.mu.Unlock()
	tail := b.tail[max(len(b.tail)-b.Tail, 0):]
	if lost := b.size - int64(len(b.head)+len(tail)); lost > 0 {
		return fmt.Sprintf("%s\n[… %d bytes left out …]\n%s", b.head, lost, tail)
	}
	return string(b.head) + string(tail)
}

// Ends returns the start and end of text, about size bytes in all, as valid UTF-8.
func Ends(text string, size int) string {
	buffer := Buffer{Head: size / 2, Tail: size / 2}
	_, _ = buffer.Write([]byte(text))
	return strings.ToValidUTF8(buffer.String(), "\uFFFD")
}
