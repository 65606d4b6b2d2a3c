// Package environ reads and edits lists of NAME=value.
package environ

import (
	"slices"
	"strings"
)

// Get returns a variable's value, or "" if it is not set.
func Get(environment []string, name string) string {
	for _, variable := range environment {
		if value, found := strings.CutPrefix(variable, name+"="); found {
			return value
		}
	}
	return ""
}

// Override sets variables, given as NAME=value. It reuses the memory of environment.
func Override(environment, settings []string) []string {
	names := make([]string, len(settings))
	for i, setting := range settings {
		names[i], _, _ = strings.Cut(setting, "=")
	}
	return append(Without(environment, names), settings...)
}

// Without removes variables. It reuses the memory of environment.
func Without(environment, names []string) []string {
	return slices.DeleteFunc(environment, func(variable string) bool {
		name, _, _ := strings.Cut(variable, "=")
		return slices.Contains(names, name)
	})
}
