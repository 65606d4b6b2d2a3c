package terminal

import (
	"bytes"
	"errors"
	"slices"
	"sync"
	"time"

	tea "github.com/charmbracelet/bubbletea"
	"github.com/muesli/cancelreader"
)

// keyboard reads the terminal and sends what it decodes.
type keyboard struct {
	reader cancelreader.CancelReader
	// answered is closed once the terminal has told its background colour.
	answered chan struct{}
	stopped  chan struct{}
	stop     func()
}

func startKeyboard(reader cancelreader.CancelReader, spawn func(func()), send func(tea.Msg)) *keyboard {
	k := &keyboard{reader: reader, answered: make(chan struct{}), stopped: make(chan struct{})}
	chunks, released := make(chan []byte), make(chan struct{})
	k.stop = sync.OnceFunc(func() {
		close(k.stopped)
		if reader.Cancel() {
			<-released
		}
		_ = reader.Close()
	})
	var failure error
	spawn(func() {
		defer close(released)
		defer close(chunks)
		failure = k.read(chunks)
	})
	spawn(func() {
		k.decode(chunks, send)
		if !errors.Is(failure, cancelreader.ErrCanceled) {
			send(Closed{})
		}
	})
	return k
}

func (k *keyboard) read(chunks chan<- []byte) error {
	buffer := make([]byte, 16<<10)
	for {
		n, err := k.reader.Read(buffer)
		if err != nil {
			return err
		}
		select {
		case chunks <- bytes.Clone(buffer[:n]):
		case <-k.stopped:
			return cancelreader.ErrCanceled
		}
	}
}

func (k *keyboard) decode(chunks <-chan []byte, send func(tea.Msg)) {
	var decoder Decoder
	answer := sync.OnceFunc(func() { close(k.answered) })
	for open := true; open; {
		var silence <-chan time.Time
		if wait := decoder.Patience(); wait > 0 {
			silence = time.After(wait)
		}
		var input Input
		var chunk []byte
		select {
		case chunk, open = <-chunks:
			if input = decoder.Feed(chunk); !open {
				input = append(input, decoder.Flush()...)
			}
		case <-silence:
			input = decoder.Flush()
		}
		if slices.ContainsFunc(input, func(event any) bool { _, is := event.(Background); return is }) {
			answer()
		}
		if len(input) > 0 {
			send(input)
		}
	}
}
