package wiring

import (
	"github.com/google/wire"

	"mirror/application/agent"
	"mirror/application/inference"
	"mirror/ports"
)

type inferenceExtensions []ports.Extension

var inferenceSet = wire.NewSet(inference.New, wire.Struct(new(inference.Ports), "*"), wire.Bind(new(agent.Inference), new(*inference.Models)), newInferenceExtensions)

func newInferenceExtensions() inferenceExtensions { return nil }
