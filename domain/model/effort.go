package model

import (
	"fmt"
	"slices"
	"strings"
)

// Efforts returns every level, from least to most.
func Efforts() []Effort {
	return []Effort{EffortNone, EffortMinimal, EffortLow, EffortMedium, EffortHigh, EffortXHigh, EffortMax}
}

// ParseEffort reads a level, or "default" for the provider's own choice.
func ParseEffort(text string) (Effort, error) {
	name := strings.ToLower(strings.Join(strings.Fields(text), " "))
	if name == "default" || name == "provider default" {
		return "", nil
	}
	if !slices.Contains(Efforts(), Effort(name)) {
		return "", fmt.Errorf("%q is not a reasoning effort: use none, minimal, low, medium, high, xhigh, max or default", text)
	}
	return Effort(name), nil
}

// Label is the level as people read it. ParseEffort takes it back.
func (e Effort) Label() string {
	if e == "" {
		return "provider default"
	}
	return string(e)
}

// Clamp returns the level nearest to want that the model takes: the lower one of
// two that are as near. It switches reasoning off only if that is what was asked.
func (i Info) Clamp(want Effort) Effort {
	if want == "" || i.NoReasoning {
		return ""
	}
	if len(i.Efforts) == 0 || slices.Contains(i.Efforts, want) {
		return want
	}
	levels := Efforts()
	at := slices.Index(levels, want)
	for distance := 1; distance < len(levels); distance++ {
		for _, near := range []int{at - distance, at + distance} {
			if near > 0 && near < len(levels) && slices.Contains(i.Efforts, levels[near]) {
				return levels[near]
			}
		}
	}
	return ""
}
