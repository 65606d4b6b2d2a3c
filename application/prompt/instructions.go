package prompt

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"strings"

	"mirror/application/project"
	"mirror/application/warning"
	"mirror/domain/approval"
	"mirror/domain/conversation"
	"mirror/domain/textfile"
	"mirror/ports"
)

const maxInstructions = 256 << 10

// instructions reads AGENTS.md and CLAUDE.md.
type instructions struct {
	files  ports.Files
	global string
	warned warning.Once
}

// sections has one section for each file, the closest last, and says which could not be read.
func (i *instructions) sections(w ports.Workspace, dirs []string) (sections []conversation.Section, faults []string) {
	for at, dir := range append([]string{i.global}, dirs...) {
		if at > 0 && dir == i.global {
			continue
		}
		for _, path := range i.candidates(dir) {
			text, err := i.read(path, func(target string) bool {
				// A repository must not send the user's files to the model by linking to them.
				return at == 0 || approval.Within(dirs[0], target) || w.Trusted() && strings.EqualFold(filepath.Ext(target), ".md")
			})
			if err != nil {
				faults = append(faults, fmt.Sprintf("The model does not get %s: %v.", path, err))
			} else if text != "" {
				sections = append(sections, conversation.Section{Name: path, Text: "Instructions from " + path + ":\n\n" + text, Fact: true})
				break
			}
		}
	}
	return sections, faults
}

func (i *instructions) diagnose(_ context.Context, w ports.Workspace) (findings []ports.Finding) {
	const topic = "Instructions"
	dirs, _ := project.Dirs(i.files, w.Dir())
	sections, faults := i.sections(w, dirs)
	for _, section := range sections {
		findings = append(findings, ports.Finding{Topic: topic, Text: section.Name})
	}
	for _, fault := range faults {
		findings = append(findings, ports.Finding{Topic: topic, Level: ports.Warning, Text: fault, Fix: "Make it a readable UTF-8 file of up to 256 KB"})
	}
	if findings == nil {
		return []ports.Finding{{Topic: topic, Text: "there is no AGENTS.md; /init writes one"}}
	}
	return findings
}

// candidates lists a folder's instruction files in any letter case, the preferred one first.
func (i *instructions) candidates(dir string) []string {
	entries, _ := i.files.ReadDir(dir) // a folder that cannot be listed has none
	var paths []string
	for _, name := range []string{"AGENTS.md", "CLAUDE.md"} {
		for _, entry := range entries {
			if strings.EqualFold(entry.Name(), name) && !entry.IsDir() {
				paths = append(paths, filepath.Join(dir, entry.Name()))
			}
		}
	}
	return paths
}

func (i *instructions) read(path string, allowed func(target string) bool) (string, error) {
	target, err := i.files.Resolve(path)
	if err != nil {
		return "", err
	}
	if !allowed(target) {
		return "", fmt.Errorf("it links to %s, outside the project. Copy the text into the project", target)
	}
	data, err := i.files.Read(target, maxInstructions)
	if failure, ok := errors.AsType[*fs.PathError](err); ok {
		return "", failure.Err
	} else if err != nil {
		return "", err
	}
	return textfile.Decode(data)
}
