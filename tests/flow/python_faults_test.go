//go:build unix

package flow_test

import (
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"mirror/ports"
)

// pythonClass is an extension with the ID and a command called NAME, and more in its body.
func pythonClass(body string) string {
	return `import ctypes, os, sys
from prompt_toolkit import application
from mirror.cli import actions, commands, extension, host_tools, keymap
class A(extension.Extension):
    @classmethod
    def id(cls): return "NAME"
    def slash_commands(self): return [commands.CommandDef("NAME", "", lambda *_: self.run())]
    ` + body + "\n"
}

func TestAFaultyPythonExtensionIsNamedAndTheOthersCarryOn(t *testing.T) {
	for group, faults := range map[string]map[string]struct{ source, told, logged string }{
		"in loading": {
			"syntax":  {"def broken(:\n", "is not running: SyntaxError: invalid syntax (extension.py, line 1)", "def broken(:"},
			"imports": {"import absent\n", "is not running: ModuleNotFoundError: No module named 'absent' (extension.py, line 1)", "Traceback"},
			"empty":   {"", "is not running: it has no subclass", "Traceback"},
			"two":     {pythonClass("pass\nclass B(A): pass"), "is not running: it has 2 subclasses of extension.Extension (A, B)", "Traceback"},
			"twin":    {strings.Replace(pythonClass("pass"), "NAME", "test/probe", 1), `/probe/extension.py has the id "test/probe" too`, ""},
			"remote":  {pythonClass("supports_local = False"), "is not running: it does not work in local workspaces", ""},
			"clash":   {strings.ReplaceAll(pythonClass("pass"), "NAME", "Quit"), "does not get /Quit, as mirror has that command", ""},
			"escape":  {pythonClass(`def keybindings(self): return [keymap.Binding(("escape",), None)]`), `shortcut "escape": Esc is reserved`, ""},
		},
		"at work": {
			"renders": {pythonClass("def render(self, *_): return [][0]"), "as render failed: IndexError: list index out of range (extension.py, line 8)", "Traceback"},
			"raises":  {pythonClass(`def run(self): print("stray"); sys.exit(1)`), "as /raises failed: SystemExit: 1", "stray"},
			"exits":   {pythonClass("def run(self): os._exit(7)"), "is being restarted, with fresh state: its Python process exited with status 7", "status 7"},
			"faults":  {pythonClass("def run(self): ctypes.string_at(0)"), "is being restarted, with fresh state: its Python process crashed (segmentation fault)", `extension.py", line 8 in run`},
			"screen":  {pythonClass("def run(self): application.Application(full_screen=True).run()"), "it wants the whole terminal", "Traceback"},
			"chatter": {pythonClass("def run(self): return actions.TurnStarted()\n    def reduce(self, _, a): return None, [extension.effects.EmitText('x')] * 999 * (a == self.run())"), "more than 200 messages in a second", ""},
		},
	} {
		t.Run(group, func(t *testing.T) {
			w := pythonWorld(t).installProbe()
			for name, fault := range faults {
				w.putReal(w.extensionPath(name), strings.ReplaceAll(fault.source, "NAME", name))
			}
			// A run waits for all of them to load, in order, but ends with a command that fails.
			w.Launch.Interactive = group == "at work"
			s := w.start()
			s.run("/do 1") // the probe has joined
			for _, name := range slices.Sorted(maps.Keys(faults)) {
				if w.Launch.Interactive && name != "renders" {
					s.submit("/" + name)
				}
				expectContains(t, s.noticed("Extension "+name+" "), faults[name].told)
			}
			expectEqual(t, s.resultOf(toolCall("test_probe__free")), "model {}")
			s.quit()
			for name, fault := range faults {
				lines := slices.DeleteFunc(strings.Split(s.Log.Text(s.status.Conversation), "\n"), func(line string) bool {
					return !strings.HasPrefix(line, "["+name+"] ")
				})
				expectContains(t, strings.Join(lines, "\n"), fault.logged)
			}
		})
	}
}

func TestAFaultyPythonToolFailsOnlyItsCall(t *testing.T) {
	w := pythonWorld(t)
	w.putReal(w.extensionPath("shaky"), "\ufeff"+strings.ReplaceAll(pythonClass(`definition = host_tools.ToolDefinition("do", "", {}, False, 1)
    def tools(self, context): return [self]
    async def execute(self, arguments):
        from . import beside
        return await beside.run(arguments)`), "\n", "\r\n"))
	w.putReal(filepath.Join(filepath.Dir(w.extensionPath("shaky")), "beside.py"), `import asyncio
async def run(arguments):
    if "hang" in arguments: await asyncio.Event().wait()
    return "text" if "text" in arguments else 1 / 0
`)
	s := w.start()
	expectEqual(t, s.resultOf(toolCall("NAME__do", "hang", 1)), "extension shaky failed: it did not answer in 1s")
	expectEqual(t, s.resultOf(toolCall("NAME__do")), "extension shaky failed: ZeroDivisionError: division by zero (beside.py, line 4)")
	expectEqual(t, s.resultOf(toolCall("NAME__do", "text", 1)), "extension shaky failed: execute() must return a ToolResult, not str")
	broken := toolCall("NAME__do")
	broken.Arguments = "[1]"
	expectEqual(t, s.resultOf(broken), "the arguments must be a JSON object")
	expectEqual(t, only[ports.Notice](s.seen), nil)
	expectContains(t, s.Log.Text(s.status.Conversation), "[shaky] ZeroDivisionError")
}
