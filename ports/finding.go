package ports

import "context"

// Finding is one line of the doctor's report.
type Finding struct {
	Topic string
	// Level is Error only where mirror cannot work as it is set up.
	Level Level
	Text  string
	// Fix is the next step, unless all is well or Text has it.
	Fix string
}

// Probes are the adapters' own checks of what they depend on. They change and download nothing.
type Probes []func(context.Context) Finding
