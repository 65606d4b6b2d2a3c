package setting

import (
	"maps"
	"slices"
)

// Admit checks one layer of settings against the schema and returns the part that
// takes effect, with the keys that a project tried to set and may not. A key that
// no field has is left out, since another version of mirror may own it.
func Admit(schema []Field, scope Scope, layer Values) (admitted Values, ignored []string, err error) {
	admitted = Values{}
	for _, field := range schema {
		value := layer[field.Key]
		switch {
		case value == nil:
		case scope == Project && !field.Project:
			ignored = append(ignored, field.Key)
		default:
			if admitted[field.Key], err = field.Check(value); err != nil {
				return nil, nil, err
			}
		}
	}
	return admitted, ignored, nil
}

// ExtendLists returns the project's layer with each list added to the user's.
func ExtendLists(user, project Values) Values {
	extended := maps.Clone(project)
	for key, value := range project {
		if items, ok := value.([]any); ok {
			earlier, _ := user[key].([]any)
			added := slices.DeleteFunc(slices.Clone(items), func(item any) bool { return slices.Contains(earlier, item) })
			extended[key] = append(slices.Clone(earlier), added...)
		}
	}
	return extended
}
