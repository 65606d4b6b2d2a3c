package hooks

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/google/shlex"

	"mirror/domain/approval"
	"mirror/domain/hook"
	"mirror/ports"
)

const (
	maxFile   = 1 << 20
	maxScript = 64 << 20
)

// Source is the hooks of one file or plugin.
type Source struct {
	hook.File
	// Name is what messages call it, and Remedy what they say to do if it cannot run.
	Name, Remedy string
	// Fault, if set, says why its hooks cannot run, so that each of them fails. With
	// no hooks known, every call is blocked.
	Fault error
	// Env is added to its hooks' environment.
	Env []string
	// Scripts are checked before each of its hooks runs.
	Scripts Scripts
}

// Read parses a file of hooks. One that does not exist has none.
func Read(files ports.Files, path string, shared bool) (hook.File, error) {
	data, err := files.Read(path, maxFile)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return hook.File{}, fmt.Errorf("cannot read %s: %w", path, err)
	}
	return hook.Parse(path, data, shared)
}

// Commands lists what its hooks run.
func (s Source) Commands() (commands []string) {
	for _, h := range s.Hooks {
		commands = append(commands, h.Command)
	}
	return commands
}

// Describe has a line for each hook and script, and for what is left out.
func (s Source) Describe() (lines []string) {
	for _, h := range s.Hooks {
		lines = append(lines, h.String())
	}
	for _, name := range slices.Sorted(maps.Keys(s.Scripts.hashes)) {
		lines = append(lines, "Script: "+name)
	}
	for _, skipped := range s.Skipped {
		lines = append(lines, "Not supported: "+skipped)
	}
	return lines
}

// Fingerprint changes with its hooks, its scripts and whatever else is given.
func (s Source) Fingerprint(others ...string) string {
	s.Skipped = nil
	return fmt.Sprintf("%x", sha256.Sum256(fmt.Appendf(nil, "%q%q%q", s.Describe(), s.Scripts.hashes, others)))
}

// Scripts are the programs in a folder that some commands name, as they were when found.
type Scripts struct {
	root   string
	hashes map[string]string
}

// FindScripts looks in root, for which commands may write the variable.
func FindScripts(files ports.Files, root, variable string, commands []string) Scripts {
	found := Scripts{root: root, hashes: map[string]string{}}
	local := strings.NewReplacer("${"+variable+"}", ".", "${"+variable+":-.}", ".", "$"+variable, ".", root, ".")
	for _, command := range commands {
		command = local.Replace(command)
		words, _ := shlex.Split(command) // what it cannot split is still cut up below
		bare := strings.NewReplacer(`"`, "", "'", "").Replace(command)
		for _, word := range append(words, strings.FieldsFunc(bare, func(r rune) bool { return strings.ContainsRune(" \t\n;|&()<>=`", r) })...) {
			name := filepath.Clean(word)
			if !filepath.IsAbs(name) && approval.Within(root, filepath.Join(root, name)) && isScript(files, root, name) {
				found.hashes[name] = found.hash(files, name)
			}
		}
	}
	return found
}

// isScript leaves out data, which hooks themselves change, and installed packages,
// which a new worktree lacks.
func isScript(files ports.Files, root, name string) bool {
	const extensions = ".sh .bash .zsh .py .js .mjs .cjs .ts .mts .rb .pl .php .lua .go"
	info, err := files.Stat(filepath.Join(root, name))
	return err == nil && info.Mode().IsRegular() && !strings.HasPrefix(name, "node_modules/") && !strings.HasPrefix(name, ".venv/") &&
		(info.Mode()&0o111 != 0 || slices.Contains(strings.Fields(extensions), filepath.Ext(name)))
}

func (s Scripts) hash(files ports.Files, name string) string {
	data, err := files.Read(filepath.Join(s.root, name), maxScript)
	if err != nil {
		return "unreadable"
	}
	return fmt.Sprintf("%x", sha256.Sum256(data))
}

// lacking names a script that the origin of a worktree has, and the worktree has not.
func (s Scripts) lacking(origin Scripts) error {
	for _, name := range slices.Sorted(maps.Keys(origin.hashes)) {
		if s.hashes[name] == "" {
			return fmt.Errorf("%s is not in this worktree. Copy it from %s", name, origin.root)
		}
	}
	return nil
}

// check keeps an edit to a script, which the model can make, from running unseen.
func (s Scripts) check(files ports.Files) error {
	for _, name := range slices.Sorted(maps.Keys(s.hashes)) {
		if s.hash(files, name) != s.hashes[name] {
			return fmt.Errorf("%s has changed since it was enabled", name)
		}
	}
	return nil
}
