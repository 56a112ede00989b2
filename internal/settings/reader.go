package settings

// Reader tunes the reader service.
type Reader struct {
	// Memory bounds the snapshots and encoded replies that one process holds.
	Memory Bytes `yaml:"memory" env:"READER_MEMORY"`
}

func defaultReader() Reader { return Reader{Memory: 192 << 20} }
