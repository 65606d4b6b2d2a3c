package web

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"
	"unicode/utf8"

	"github.com/JohannesKaufmann/dom"
	"github.com/JohannesKaufmann/html-to-markdown/v2/converter"
	"github.com/JohannesKaufmann/html-to-markdown/v2/plugin/base"
	"github.com/JohannesKaufmann/html-to-markdown/v2/plugin/commonmark"
	"github.com/JohannesKaufmann/html-to-markdown/v2/plugin/strikethrough"
	"github.com/JohannesKaufmann/html-to-markdown/v2/plugin/table"
	"golang.org/x/net/html"
	"golang.org/x/net/html/charset"
)

// toText returns HTML as Markdown, and any other text as it is.
func toText(ctx context.Context, body []byte, contentType string, address *url.URL) (title, text string, err error) {
	sniffed := http.DetectContentType(body)
	contentType = strings.ToLower(cmp.Or(contentType, strings.Split(sniffed, ";")[0]))
	if !strings.HasPrefix(sniffed, "text/") && !strings.HasPrefix(contentType, "text/") {
		return "", "", fmt.Errorf("it is %.80s, not text: download it with bash if you need it", contentType)
	}
	var reader io.Reader = bytes.NewReader(body)
	// The library guesses from the first kilobyte alone, and would garble UTF-8 that starts as ASCII.
	if !utf8.Valid(body) {
		if reader, err = charset.NewReader(reader, contentType); err != nil {
			return "", "", err
		}
	}
	if body, err = io.ReadAll(reader); err != nil {
		return "", "", err
	}
	if text = strings.TrimPrefix(string(body), "\uFEFF"); !strings.Contains(contentType, "html") {
		return "", text, nil
	}
	document, err := html.Parse(strings.NewReader(text))
	if err != nil {
		return "", "", err
	}
	if node := first(document, "title"); node != nil {
		title = strings.Join(strings.Fields(dom.CollectText(node)), " ")
	}
	text, err = toMarkdown(ctx, document, address)
	return title, text, err
}

func first(document *html.Node, name string) *html.Node {
	return dom.FindFirstNode(document, func(node *html.Node) bool { return dom.NodeName(node) == name })
}

func toMarkdown(ctx context.Context, document *html.Node, address *url.URL) (string, error) {
	if node := first(document, "base"); node != nil {
		if stated, err := address.Parse(dom.GetAttributeOr(node, "href", "")); err == nil {
			address = stated
		}
	}
	origin := address.String()
	if tame(document, 0)*len(origin) > maxBody {
		origin = "" // the links stay relative
	}
	convert := converter.NewConverter(converter.WithEscapeMode(converter.EscapeModeDisabled), converter.WithPlugins(
		base.NewBasePlugin(), commonmark.NewCommonmarkPlugin(), strikethrough.NewStrikethroughPlugin(),
		table.NewTablePlugin(table.WithNewlineBehavior(table.NewlineBehaviorPreserve), table.WithCellPaddingBehavior(table.CellPaddingBehaviorMinimal)),
	))
	// The converter cannot be stopped, so an interrupt leaves it to finish alone.
	var markdown []byte
	done := make(chan error, 1)
	go func() {
		err := errors.New("its HTML cannot be converted")
		defer func() {
			_ = recover() // a page must not be able to end mirror
			done <- err
		}()
		markdown, err = convert.ConvertNode(document, converter.WithDomain(origin))
	}()
	select {
	case err := <-done:
		return string(markdown), err
	case <-ctx.Done():
		return "", ctx.Err()
	}
}
