package keymap

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

// parseSequence reads keys in prompt_toolkit's spelling, where Alt is "escape" and then the key.
func parseSequence(names []string) (Sequence, error) {
	var sequence Sequence
	for i := 0; i < len(names); i++ {
		key, err := keystroke(names[i], false)
		if key == "esc" && i+1 < len(names) {
			i++
			key, err = keystroke(names[i], true)
		}
		if err != nil {
			return nil, err
		}
		sequence = append(sequence, key)
	}
	if len(sequence) == 0 {
		return nil, errors.New("a key sequence is empty")
	}
	if first := strings.TrimPrefix(sequence[0], "shift+"); utf8.RuneCountInString(first) == 1 || sequence[0] == "space" {
		return nil, fmt.Errorf("a sequence cannot start with %q, which could then not be typed", names[0])
	}
	return sequence, nil
}

func keystroke(name string, alt bool) (string, error) {
	key := strings.TrimSpace(name)
	first, size := utf8.DecodeRuneInString(key)
	ctrl, shift := false, size == len(key) && unicode.IsUpper(first)
	key = strings.ToLower(key)
	// Terminals send the same bytes for each of these pairs.
	if same, ok := map[string]string{"c-m": "enter", "c-i": "tab", "c-@": "c-space", "c-[": "escape"}[key]; ok {
		key = same
	}
	for len(key) > 2 && (key[:2] == "c-" || key[:2] == "s-") {
		ctrl, shift = ctrl || key[0] == 'c', shift || key[0] == 's'
		key = key[2:]
	}
	if other, ok := map[string]string{"escape": "esc", "pageup": "pgup", "pagedown": "pgdown"}[key]; ok {
		key = other
	}
	if !isKey(key) {
		return "", fmt.Errorf(`%q is not a key; write keys like "c-x", "s-tab" or "f2", and Alt+N as "escape", "n"`, name)
	}
	if shift {
		key = "shift+" + key
	}
	if alt {
		key = "alt+" + key
	}
	if ctrl {
		key = "ctrl+" + key
	}
	return key, nil
}

func isKey(key string) bool {
	if number, err := strconv.Atoi(strings.TrimPrefix(key, "f")); err == nil && key == "f"+strconv.Itoa(number) {
		return 1 <= number && number <= 24
	}
	named := strings.Fields("esc enter tab space backspace delete insert up down left right home end pgup pgdown")
	return utf8.RuneCountInString(key) == 1 || slices.Contains(named, key)
}
