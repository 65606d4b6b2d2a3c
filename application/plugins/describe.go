package plugins

import (
	"strings"

	"mirror/application/promptcommands"
	"mirror/ports"
)

// describe tells all that the plugin brings, and all that it runs.
func (g *plugin) describe() string {
	lines := append([]string{strings.TrimSpace(g.Name + " " + g.Version + "  " + g.Description), "Folder: " + g.root}, g.hooks.Describe()...)
	lines = append(lines, g.programs()...)
	for _, part := range []struct {
		label   string
		folders []string
	}{{"Skills", g.skills}, {"Agents", g.agents}} {
		for _, folder := range part.folders {
			entries, _ := g.Files.ReadDir(folder) // an unreadable folder brings nothing
			var names []string
			for _, entry := range entries {
				names = append(names, strings.TrimSuffix(entry.Name(), ".md"))
			}
			lines = append(lines, part.label+": "+strings.Join(names, ", "))
		}
	}
	for _, fault := range g.commands.Faults {
		lines = append(lines, fault.Error())
	}
	return strings.Join(lines, "\n")
}

// programs describes the servers and the commands.
func (g *plugin) programs() (lines []string) {
	for _, server := range g.servers {
		lines = append(lines, "MCP server "+server.Name+": "+server.Text)
	}
	var names []string
	for _, file := range g.commands.Found {
		names = append(names, file.Name)
		for _, line := range file.ShellLines() {
			lines = append(lines, "/"+g.Name+":"+file.Name+" runs, if approved: "+line)
		}
	}
	if names != nil {
		lines = append(lines, "Commands: "+strings.Join(names, ", "))
	}
	return lines
}

func (g *plugin) fingerprint() string { return g.hooks.Fingerprint(g.programs()...) }

func (g *plugin) empty() bool {
	return len(g.hooks.Hooks)+len(g.servers)+len(g.commands.Found)+len(g.skills)+len(g.agents) == 0
}

// slashCommands also answer to their short names, unless another command has that.
func (g *plugin) slashCommands(w ports.Workspace) (commands []ports.Command) {
	for _, file := range g.commands.Found {
		short := file.Name
		file.Name = g.Name + ":" + short
		command := g.commands.Command(file)
		if !promptcommands.BuiltIn(w, short) {
			command.Aliases = []string{short}
		}
		commands = append(commands, command)
	}
	return commands
}
