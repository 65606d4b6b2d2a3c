//go:build unix

package e2e

import (
	"flag"
	"fmt"
	"html"
	"image/color"
	"os"
	"strings"
	"testing"

	uv "github.com/charmbracelet/ultraviolet"

	"mirror/domain/conversation"
	"mirror/tests/modelserver"
)

var screenshotPath = flag.String("screenshot", "", "write the README's picture to this SVG file")

const retrySource = `package fetch

// backoff is the wait before the next attempt.
func backoff(attempt int) time.Duration {
	return base << attempt
}
`

func TestScreenshot(t *testing.T) {
	t.Parallel()
	s := newSandbox(t)
	s.width, s.height = 92, 32
	// The speed of a scripted model would say nothing.
	s.configure(map[string]any{"trusted_directories": []string{s.dir}, "usage_warning_acknowledged": true,
		"extensions": map[string]bool{"builtin/tokens_per_second": false}})
	s.write("fetch/retry.go", retrySource)
	s.server.Queue(
		modelserver.Reply{Calls: []conversation.Call{
			{Name: "grep", Arguments: `{"pattern":"backoff"}`},
			{Name: "read", Arguments: `{"file_path":"fetch/retry.go"}`},
		}},
		modelserver.Reply{
			Text: "The wait **doubles without a limit**, so the tenth attempt sleeps for over eight minutes:\n\n" +
				"```go\nbackoff(10) // 500ms << 10 = 8m32s\n```\n\nI will cap it in `backoff`, which every caller goes through.",
			Calls: []conversation.Call{{Name: "edit",
				Arguments: `{"file_path":"fetch/retry.go","old_string":"base << attempt","new_string":"min(base << attempt, time.Minute)"}`}},
		})
	c := s.start()
	c.submit("Downloads hang after a few retries. Find out why, and fix it.")
	c.await("return min(base << attempt, time.Minute)")
	c.await("Enter choose")
	c.await("manual")
	if *screenshotPath != "" {
		if err := os.WriteFile(*screenshotPath, []byte(c.picture()), 0o600); err != nil {
			t.Fatal(err)
		}
	}
}

// The picture's measures, in pixels.
const cellWidth, cellHeight, margin = 9, 19, 20

// picture draws the screen as SVG. Each word is placed by itself, so that it lines up in any font.
func (c *console) picture() string {
	height := strings.Count(strings.TrimRight(c.screen(), " \n"), "\n") + 2
	c.mu.Lock()
	defer c.mu.Unlock()
	var svg strings.Builder
	fmt.Fprintf(&svg, `<svg xmlns="http://www.w3.org/2000/svg" width="%d" height="%d" font-size="15" fill="#d8dae0"`+
		` font-family="'DejaVu Sans Mono',Menlo,Consolas,monospace">`+"\n"+`<rect width="100%%" height="100%%" rx="10" fill="#16181d"/>`+"\n",
		c.emulator.Width()*cellWidth+2*margin, height*cellHeight+2*margin)
	for y := range height {
		for x := 0; x < c.emulator.Width(); {
			first, start, word := c.emulator.CellAt(x, y), x, ""
			for cell := first; cell != nil && cell.Style.Equal(&first.Style) && (cell.Content == " ") == (first.Content == " "); cell = c.emulator.CellAt(x, y) {
				word, x = word+cell.Content, x+max(cell.Width, 1)
			}
			if first == nil {
				break
			}
			svg.WriteString(drawWord(word, first.Style, margin+start*cellWidth, margin+y*cellHeight, (x-start)*cellWidth))
		}
	}
	return svg.String() + "</svg>\n"
}

func drawWord(word string, style uv.Style, x, y, width int) (svg string) {
	if style.Bg != nil {
		svg = fmt.Sprintf(`<rect x="%d" y="%d" width="%d" height="%d"%s/>`+"\n", x, y, width, cellHeight, fillOf(style.Bg))
	}
	if strings.TrimSpace(word) == "" {
		return svg
	}
	attributes := fillOf(style.Fg)
	if style.Attrs&uv.AttrBold != 0 {
		attributes += ` font-weight="bold"`
	}
	return svg + fmt.Sprintf(`<text x="%d" y="%d" textLength="%d"%s>%s</text>`+"\n", x, y+cellHeight-5, width, attributes, html.EscapeString(word))
}

func fillOf(c color.Color) string {
	if c == nil {
		return ""
	}
	r, g, b, _ := c.RGBA()
	return fmt.Sprintf(` fill="#%02x%02x%02x"`, r>>8, g>>8, b>>8)
}
