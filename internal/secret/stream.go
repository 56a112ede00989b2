package secret

import (
	"bufio"
	"errors"
	"io"
)

// SealStream returns fill, made to write its bytes sealed. They open only under the same name.
func (k *Keys) SealStream(name string, fill func(io.Writer) error) func(io.Writer) error {
	return func(out io.Writer) error {
		p := k.loaded.Load()
		if p == nil {
			return errLocked
		}
		buffered := bufio.NewWriterSize(out, 64<<10)
		_, _ = buffered.WriteString(marker) // an error would stay in the writer
		sealing, err := p.streams.NewEncryptingWriter(buffered, []byte(name))
		if err != nil {
			return err
		}
		if err := fill(sealing); err != nil {
			return err
		}
		if err := sealing.Close(); err != nil {
			return err
		}
		return buffered.Flush()
	}
}

// OpenStream undoes SealStream, and says whether there was anything to undo.
func (k *Keys) OpenStream(name string, in io.Reader) (plain io.Reader, sealed bool, err error) {
	source := &watched{Reader: in}
	buffered := bufio.NewReaderSize(source, 64<<10)
	start, _ := buffered.Peek(len(marker))
	if source.failure != nil || !IsSealed(start) {
		return buffered, false, source.failure
	}
	p := k.loaded.Load()
	if p == nil {
		return nil, true, errLocked
	}
	_, _ = buffered.Discard(len(marker)) // it has been peeked
	opening, err := p.streams.NewDecryptingReader(buffered, []byte(name))
	return &opened{opening, source}, true, err
}

// watched remembers why a source failed, because Tink reports an outage and a forgery alike.
type watched struct {
	io.Reader
	failure error
}

func (w *watched) Read(p []byte) (int, error) {
	n, err := w.Reader.Read(p)
	if err != nil && !errors.Is(err, io.EOF) {
		w.failure = err
	}
	return n, err
}

type opened struct {
	io.Reader
	source *watched
}

func (o *opened) Read(p []byte) (int, error) {
	n, err := o.Reader.Read(p)
	if o.source.failure != nil {
		return n, o.source.failure
	}
	if err != nil && err != io.EOF { //nolint:errorlint // a wrapped EOF is a stream that was cut short
		return n, ErrBroken
	}
	return n, err
}
