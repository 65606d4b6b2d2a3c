// Plays an editor with the protocol's own client, and prints what that receives.
// Arguments: the client's folder, an MCP server's address, and mirror's command line.
import { spawn } from "node:child_process";
import { createRequire } from "node:module";
import { Readable, Writable } from "node:stream";

const [prefix, url, program, ...args] = process.argv.slice(2);
const acp = await import(createRequire(`${prefix}/`).resolve("@agentclientprotocol/sdk"));
const { agent, client } = acp.methods;
const cwd = process.cwd();

function describe(content) {
  if (content.type === "diff") return JSON.stringify([content.path.replace(cwd, "."), content.oldText, content.newText]);
  return JSON.stringify((content.content ?? content).text.trim());
}

function show(...parts) {
  console.log(parts.flat().filter(Boolean).join(" "));
}

async function connect(work) {
  const child = spawn(program, args, { stdio: ["pipe", "pipe", "inherit"] });
  await acp
    .client({ name: "editor" })
    .onRequest(client.session.requestPermission, ({ params: { toolCall, options } }) => {
      show("permission", toolCall.title, (toolCall.content ?? []).map(describe), options.slice(0, 3).map((option) => option.kind));
      return { outcome: { outcome: "selected", optionId: options[0].optionId } };
    })
    .onNotification(client.session.update, ({ params: { update } }) => {
      if (update.availableCommands) {
        commands = update.availableCommands.map((command) => command.name);
        return;
      }
      show(update.sessionUpdate, update.title, update.kind, update.status, update.currentModeId, [update.content ?? []].flat().map(describe));
      if (update.content?.text === "Waiting") onWaiting();
    })
    .connectWith(acp.ndJsonStream(Writable.toWeb(child.stdin), Readable.toWeb(child.stdout)), async (editor) => {
      const { protocolVersion, agentCapabilities } = await editor.request(agent.initialize, { protocolVersion: acp.PROTOCOL_VERSION, clientCapabilities: {} });
      show("initialized", protocolVersion, agentCapabilities.loadSession);
      await work(editor);
    });
  child.stdin.end();
  show("exit", String(await new Promise((resolve) => (child.exitCode === null ? child.on("exit", resolve) : resolve(child.exitCode)))));
}

let sessionId, commands, onWaiting;

await connect(async (editor) => {
  const prompt = async (text) => {
    const { stopReason } = await editor.request(agent.session.prompt, { sessionId, prompt: [{ type: "text", text }] });
    await new Promise(setImmediate); // the client hands out updates after their turn in its queue
    show("stopped", stopReason);
  };
  const session = await editor.request(agent.session.new, { cwd, mcpServers: [{ type: "http", name: "docs", url, headers: [] }] });
  sessionId = session.sessionId;
  show("modes", session.modes.currentModeId, session.modes.availableModes.map((mode) => mode.id));
  await prompt("Edit");
  await editor.request(agent.session.setMode, { sessionId, modeId: "auto" });
  await prompt("Look up");
  onWaiting = () => editor.notify(agent.session.cancel, { sessionId });
  await prompt("Wait");
  await prompt("/approvals");
  show("commands", ["compact", "theme", "quit"].filter((name) => commands.includes(name)));
});

await connect(async (editor) => {
  onWaiting = () => {};
  const { modes } = await editor.request(agent.session.load, { sessionId, cwd, mcpServers: [] });
  await new Promise(setImmediate);
  show("loaded", modes.currentModeId);
});
