// Package textfile reads the prose files that people write for the model.
package textfile

import (
	"bytes"
	"errors"
	"strings"
	"unicode/utf8"
)

// Decode returns a file's text without a byte order mark, carriage returns at the
// ends of lines, or blank space around it.
func Decode(data []byte) (string, error) {
	if !utf8.Valid(data) || bytes.IndexByte(data, 0) >= 0 {
		return "", errors.New("it is not UTF-8 text; save it as UTF-8")
	}
	text := strings.TrimPrefix(string(data), "\uFEFF")
	return strings.TrimSpace(strings.ReplaceAll(text, "\r\n", "\n")), nil
}
