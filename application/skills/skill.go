package skills

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"mirror/application/frontmatter"
	"mirror/ports"
)

const (
	maxFileSize    = 256 << 10
	maxDescription = 1024
	maxName        = 64
	// maxNamedFiles is how many of a skill's files the model is told of.
	maxNamedFiles = 40
)

type skill struct {
	name, description, body string
	// dir has its symlinks resolved, and group says which skills folder it was found in.
	dir, group string
	// owner names the plugin or extension that brought it, if one did.
	owner string
	// listed lets the model load it unasked, and browsable puts it in the $ menu.
	listed, browsable bool
}

// answersTo takes the name of the skill or of its folder, in lower case, also as owner:name.
func (s skill) answersTo(name string) bool {
	if s.owner != "" {
		name = strings.TrimPrefix(name, strings.ToLower(s.owner)+":")
	}
	return name == strings.ToLower(s.name) || name == strings.ToLower(filepath.Base(s.dir))
}

func find(all []skill, name string) (skill, bool) {
	at := slices.IndexFunc(all, func(s skill) bool { return strings.EqualFold(s.name, name) })
	if at < 0 {
		at = slices.IndexFunc(all, func(s skill) bool { return s.answersTo(strings.ToLower(name)) })
	}
	if at < 0 {
		return skill{}, false
	}
	return all[at], true
}

// parsedFile is a SKILL.md as it was when it had this size and time.
type parsedFile struct {
	size     int64
	modified time.Time
	skill    skill
}

// read parses a SKILL.md only when it has changed.
func (l *library) read(path string) (skill, error) {
	info, err := l.files.Stat(path)
	if err != nil {
		return skill{}, err
	}
	l.mu.Lock()
	known, ok := l.parsed[path]
	l.mu.Unlock()
	if ok && known.size == info.Size() && known.modified.Equal(info.ModTime()) {
		return known.skill, nil
	}
	data, err := l.files.Read(path, maxFileSize)
	if errors.Is(err, ports.ErrTooLarge) {
		return skill{}, fmt.Errorf("it is over %d KB; move the details to files beside it", maxFileSize>>10)
	} else if err != nil {
		return skill{}, err
	}
	s, err := parse(data)
	if err == nil {
		l.mu.Lock()
		l.parsed[path] = parsedFile{info.Size(), info.ModTime(), s}
		l.mu.Unlock()
	}
	return s, err
}

func parse(data []byte) (skill, error) {
	document, err := frontmatter.Parse(data)
	if err != nil {
		return skill{}, err
	}
	description := document.Text("description")
	if description == "" && document.Body == "" {
		return skill{}, errors.New("it is empty; write a description and instructions")
	}
	description = strings.TrimSpace(cmp.Or(description, opening(document.Body)) + " " + document.Text("when_to_use"))
	return skill{
		name: document.Text("name"), description: clip(description, maxDescription), body: cmp.Or(document.Body, description),
		listed: !document.Flag("disable-model-invocation", false), browsable: document.Flag("user-invocable", true),
	}, nil
}

// opening is the first line of prose, or else the first heading.
func opening(body string) string {
	heading := ""
	for line := range strings.Lines(body) {
		if line = strings.TrimSpace(line); line != "" && line[0] != '#' {
			return line
		}
		heading = cmp.Or(heading, strings.TrimLeft(line, "# "))
	}
	return heading
}

// mentionable makes a name one word.
func mentionable(name string) string {
	return strings.TrimRight(fmt.Sprintf("%.*s", maxName, strings.Join(strings.Fields(strings.TrimLeft(name, "$/")), "-")), ".,;:!?)")
}

func clip(text string, size int) string {
	if len(text) <= size {
		return text
	}
	return strings.ToValidUTF8(text[:size-len("…")], "") + "…"
}

// render is a skill as the model gets it.
func (l *library) render(s skill, arguments string) string {
	var text strings.Builder
	fmt.Fprintf(&text, "<skill name=%q>\nIts folder, which its relative paths start from: %s\n", s.name, s.dir)
	entries, _ := l.files.ReadDir(s.dir) // the instructions are of use without the list
	entries = slices.DeleteFunc(entries, func(e fs.DirEntry) bool { return isSkillFile(e) || strings.HasPrefix(e.Name(), ".") })
	var names []string
	for _, entry := range entries[:min(len(entries), maxNamedFiles)] {
		if names = append(names, entry.Name()); entry.IsDir() {
			names[len(names)-1] += "/"
		}
	}
	if len(names) > 0 {
		text.WriteString("Read these as you need them: " + strings.Join(names, ", ") + "\n")
	}
	if strings.Contains(s.body, "!`") {
		text.WriteString("A command written as !`command` has not been run. Run it yourself if you need its output.\n")
	}
	// "$ARGUMENTS[0]" stays, as the model has the request beside it.
	replacements := []string{"${CLAUDE_SKILL_DIR}", s.dir, "{baseDir}", s.dir, "$ARGUMENTS[", "$ARGUMENTS["}
	if len(arguments)*strings.Count(s.body, "$ARGUMENTS") <= maxFileSize {
		replacements = append(replacements, "$ARGUMENTS", arguments)
	}
	return text.String() + "\n" + strings.NewReplacer(replacements...).Replace(s.body) + "\n</skill>"
}
