package fake

import (
	"context"
	"sync"
)

// Preferences is ports.Preferences in memory. Its zero value is empty.
type Preferences struct{ values sync.Map }

type preferenceKey struct{ dir, key string }

// All implements ports.Preferences.
func (p *Preferences) All(_ context.Context, dir string) (map[string]string, error) {
	all := map[string]string{}
	for key, value := range p.values.Range {
		if key := key.(preferenceKey); key.dir == dir && value != "" {
			all[key.key] = value.(string)
		}
	}
	return all, nil
}

// Set implements ports.Preferences.
func (p *Preferences) Set(_ context.Context, dir, key, value string) error {
	p.values.Store(preferenceKey{dir, key}, value)
	return nil
}
