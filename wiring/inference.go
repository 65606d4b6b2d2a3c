package wiring

import (
	"github.com/google/wire"

	"mirror/application/accounting"
	"mirror/application/agent"
	"mirror/application/compactor"
	"mirror/application/inference"
	"mirror/application/web"
	"mirror/ports"
)

type inferenceExtensions []ports.Extension

var inferenceSet = wire.NewSet(
	inference.New, wire.Struct(new(inference.Ports), "*"), wire.Bind(new(agent.Inference), new(*inference.Models)),
	accounting.NewContextUsage, accounting.NewSpeed, newInferenceExtensions, keyVariables,
)

func newInferenceExtensions(launch ports.Launch, models *inference.Models, usage *accounting.ContextUsage, speed *accounting.Speed) inferenceExtensions {
	return inferenceExtensions{models.Extension(), models.Controls(), usage.Extension(), speed.Extension(), compactor.New(launch, models)}
}

func keyVariables(models *inference.Models) ports.KeyVariables {
	return func() []string { return append(models.KeyVariables(), web.KeyVariable) }
}
