// Package desktop reaches the clipboard and the browser through the helper
// programs of X11, Wayland, macOS and Windows.
package desktop

import (
	"context"
	_ "embed"
	"errors"
	"fmt"
	"os/exec"
	"runtime"
	"strings"
	"time"

	"mirror/ports"
)

var (
	//go:embed paste.js
	macPaste string
	//go:embed paste.ps1
	windowsPaste string
)

// Desktop implements ports.Desktop.
type Desktop struct {
	// OS is a value of GOOS.
	OS  string
	Env ports.Env
	// Patience is how long a clipboard helper may take.
	Patience time.Duration
}

// New returns the desktop of this machine.
func New(env ports.Env) *Desktop {
	return &Desktop{OS: runtime.GOOS, Env: env, Patience: 10 * time.Second}
}

// helpers are the commands of one kind of desktop.
type helpers struct {
	open, copy []string
	// types lists what the clipboard offers, and read takes one type as its last argument.
	types, read []string
	// script stands in for both: it prints a media type, a newline and the content in Base64.
	script []string
}

func (d *Desktop) helpers() (helpers, error) {
	powershell := func(script string) []string {
		return []string{"powershell", "-NoProfile", "-NonInteractive", "-STA", "-Command", script}
	}
	switch {
	case d.OS == "darwin":
		return helpers{
			open: []string{"open"},
			// pbcopy takes its encoding from the locale.
			copy:   []string{"/usr/bin/env", "LC_ALL=en_US.UTF-8", "pbcopy"},
			script: []string{"osascript", "-l", "JavaScript", "-e", macPaste},
		}, nil
	case d.OS == "windows":
		return helpers{
			open:   []string{"rundll32", "url.dll,FileProtocolHandler"},
			copy:   powershell("Set-Clipboard -Value ([IO.StreamReader]::new([Console]::OpenStandardInput()).ReadToEnd())"),
			script: powershell(windowsPaste),
		}, nil
	case d.Env.Get("WAYLAND_DISPLAY") != "":
		return helpers{
			open:  []string{"xdg-open"},
			copy:  []string{"wl-copy", "--type", "text/plain;charset=utf-8"},
			types: []string{"wl-paste", "--list-types"},
			read:  []string{"wl-paste", "--no-newline", "--type"},
		}, nil
	case d.Env.Get("DISPLAY") != "":
		return helpers{
			open:  []string{"xdg-open"},
			copy:  []string{"xclip", "-selection", "clipboard", "-in"},
			types: []string{"xclip", "-selection", "clipboard", "-out", "-target", "TARGETS"},
			read:  []string{"xclip", "-selection", "clipboard", "-out", "-target"},
		}, nil
	}
	return helpers{}, errors.New("there is no desktop here (neither DISPLAY nor WAYLAND_DISPLAY is set)")
}

// Open implements ports.Desktop.
func (d *Desktop) Open(ctx context.Context, url string) error {
	// The helpers would as readily run a file, or take an option.
	if !strings.HasPrefix(url, "https://") && !strings.HasPrefix(url, "http://") {
		return fmt.Errorf("%q is not a web address", url)
	}
	h, err := d.helpers()
	if err != nil {
		return err
	}
	// The helper may become the browser, which must outlive the request.
	cmd := command(context.WithoutCancel(ctx), append(h.open, url))
	if err := cmd.Start(); err != nil {
		return explain(ctx, cmd, err)
	}
	go func() { _ = cmd.Wait() }()
	return nil
}

// Copy implements ports.Desktop.
func (d *Desktop) Copy(ctx context.Context, text string) error {
	h, err := d.helpers()
	if err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(ctx, d.Patience)
	defer cancel()
	// Its output is not read: xclip and wl-copy leave a child that would hold the pipe.
	cmd := command(ctx, h.copy)
	cmd.Stdin = strings.NewReader(text)
	return explain(ctx, cmd, cmd.Run())
}

func command(ctx context.Context, args []string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, args[0], args[1:]...)
	cmd.WaitDelay = time.Second
	return cmd
}

// explain names the helper that failed, and how to get it if it is missing.
func explain(ctx context.Context, cmd *exec.Cmd, err error) error {
	name := cmd.Args[0]
	switch {
	case err == nil:
		return nil
	case errors.Is(err, exec.ErrNotFound):
		source, known := map[string]string{"xclip": "xclip", "wl-copy": "wl-clipboard", "wl-paste": "wl-clipboard", "xdg-open": "xdg-utils"}[name]
		if !known {
			return fmt.Errorf("%s comes with the system but is not on PATH; add its folder to PATH", name)
		}
		return fmt.Errorf("%s is not installed; install the package %s, as in: sudo apt install %[2]s", name, source)
	case errors.Is(ctx.Err(), context.DeadlineExceeded):
		return fmt.Errorf("%s did not answer in time; copy again and retry", name)
	case ctx.Err() != nil:
		return ctx.Err()
	}
	return fmt.Errorf("%s failed: %w", name, err)
}
