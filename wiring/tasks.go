package wiring

import (
	"github.com/google/wire"

	"mirror/application/profiles"
	"mirror/application/repeats"
	"mirror/application/tasks"
	"mirror/ports"
)

type taskExtensions []ports.Extension

var taskSet = wire.NewSet(newTaskExtensions, tasks.New, wire.Struct(new(tasks.Ports), "*"), profiles.New)

func newTaskExtensions(t *tasks.Tasks) taskExtensions {
	return taskExtensions{t.Extension(), t.Subagents(), t.Profiles.Persona(t.Models), repeats.Extension()}
}
