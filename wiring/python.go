package wiring

import (
	"github.com/google/wire"

	"mirror/adapters/fake"
	"mirror/adapters/python"
	"mirror/application/external"
	"mirror/ports"
)

var realPython = wire.NewSet(python.New, wire.Bind(new(ports.Hosts), new(*python.Hosts)))

// PythonFakes are the hosts of external extensions.
type PythonFakes struct {
	// Hosts may be replaced before an agent starts, as by real ones.
	Hosts ports.Hosts
}

func newPythonFakes() PythonFakes { return PythonFakes{&fake.Hosts{}} }

var fakePython = wire.NewSet(wire.FieldsOf(new(*Fakes), "PythonFakes"), wire.FieldsOf(new(PythonFakes), "Hosts"))

type pythonExtensions []ports.Extension

var pythonSet = wire.NewSet(newPythonExtensions, external.New, wire.Struct(new(external.Ports), "*"))

func newPythonExtensions(extensions *external.Extensions) pythonExtensions {
	return pythonExtensions{extensions.Extension(), extensions.Author()}
}
