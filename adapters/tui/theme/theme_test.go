package theme_test

import (
	"fmt"
	"strings"
	"testing"
	"unicode"

	"mirror/adapters/tui/theme"
	"mirror/ports"
)

func TestTheTerminalDecidesUnlessTheUserHas(t *testing.T) {
	dark, light := theme.New(ports.Appearance{}, true), theme.New(ports.Appearance{}, false)
	if dark == light || theme.New(ports.Appearance{Theme: "dark"}, false) != dark || theme.New(ports.Appearance{Theme: "light"}, true) != light {
		t.Error("the choice of dark or light is wrong")
	}
}

func TestThePlainestThemeHasNoColourAndOnlyASCII(t *testing.T) {
	all := fmt.Sprint(theme.New(ports.Appearance{Theme: "dark", NoColor: true, ASCII: true}, true))
	if strings.Contains(all, ";5;") || strings.ContainsFunc(all, func(r rune) bool { return r > unicode.MaxASCII }) {
		t.Errorf("got %s", all)
	}
}
