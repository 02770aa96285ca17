// The AI apps that the owner can be led through connecting, and the configuration that each takes a token in.

import { t } from "./language.ts";

export interface Configuration {
  /** Where the text goes. */
  place: string;
  text: string;
}

/** `url` is Memoor's address, with no path. */
type Configure = (url: string, token: string) => Configuration;

export interface App {
  /** As `memoor connect` takes it. */
  name: string;
  title: string;
  /** `hosted` connects by OAuth, and `gateway` has its chats relayed. An `agent` is a `desktop` app that has hooks. */
  kind: "hosted" | "desktop" | "agent" | "gateway" | "extension" | "program";
  configure?: Configure;
}

const bearer = (token: string) => ({ Authorization: `Bearer ${token}` });
const addTo = (file: string) => t(`Add this to ${file}:`, `把它加到 ${file} 里：`);
const run = () => t("Run this in a terminal:", "在终端里运行：");

/** An MCP server's entry in a JSON file, under the key `servers`. */
function inJson(file: string, servers: string, type?: string): Configure {
  return (url, token) => ({
    place: addTo(file),
    text: JSON.stringify({ [servers]: { memoor: { type, url: `${url}/mcp`, headers: bearer(token) } } }, null, 2),
  });
}

/** A function, since some titles are in the owner's language. */
export const apps = (): App[] => [
  { name: "chatgpt", title: "ChatGPT", kind: "hosted" },
  { name: "claude-web", title: "Claude", kind: "hosted" },
  { name: "gemini-web", title: "Gemini", kind: "hosted" },
  {
    name: "browser",
    title: t("DeepSeek, Kimi, Doubao and others", "DeepSeek、Kimi、豆包…"),
    kind: "extension",
    configure: (url, token) => ({
      place: t("Paste this into the extension's options:", "把它粘贴到扩展的选项页："),
      text: `${url}/#token=${token}`,
    }),
  },
  {
    name: "claude-desktop",
    title: "Claude Desktop",
    kind: "desktop",
    configure: (url, token) => {
      const memoor = { command: "memoor", args: ["mcp"], env: { MEMOOR_URL: url, MEMOOR_TOKEN: token } };
      return {
        place: t(
          "Install Memoor on that computer, and add this to claude_desktop_config.json, with the program's full path:",
          "在那台电脑上安装 Memoor，再把它加到 claude_desktop_config.json 里，command 写程序的完整路径：",
        ),
        text: JSON.stringify({ mcpServers: { memoor } }, null, 2),
      };
    },
  },
  { name: "cherry-studio", title: "Cherry Studio", kind: "desktop" },
  { name: "chatbox", title: "Chatbox", kind: "desktop" },
  {
    name: "claude-code",
    title: "Claude Code",
    kind: "agent",
    configure: (url, token) => ({
      place: run(),
      text: `claude mcp add --scope user --transport http memoor '${url}/mcp' --header 'Authorization: Bearer ${token}'`,
    }),
  },
  {
    name: "codex",
    title: "Codex",
    kind: "agent",
    configure: (url, token) => ({
      place: addTo("~/.codex/config.toml"),
      text: `[mcp_servers.memoor]\nurl = "${url}/mcp"\nhttp_headers = { Authorization = "Bearer ${token}" }`,
    }),
  },
  { name: "cursor", title: "Cursor", kind: "agent", configure: inJson("~/.cursor/mcp.json", "mcpServers") },
  { name: "vscode", title: "VS Code", kind: "desktop", configure: inJson("mcp.json", "servers", "http") },
  {
    name: "gemini-cli",
    title: "Gemini CLI",
    kind: "agent",
    configure: inJson("~/.gemini/settings.json", "mcpServers", "http"),
  },
  {
    name: "opencode",
    title: "OpenCode",
    kind: "agent",
    configure: inJson("~/.config/opencode/opencode.json", "mcp", "remote"),
  },
  { name: "antigravity", title: "Antigravity", kind: "agent" },
  { name: "ollama", title: "Ollama", kind: "gateway" },
  { name: "open-webui", title: "Open WebUI", kind: "gateway" },
  { name: "deepseek", title: "DeepSeek API", kind: "gateway" },
  {
    name: "mcp-app",
    title: t("Any app with MCP", "任何支持 MCP 的应用"),
    kind: "program",
    configure: inJson(t("the app's MCP settings", "该应用的 MCP 设置"), "mcpServers", "http"),
  },
  {
    name: "my-program",
    title: t("Your own program", "你自己的程序"),
    kind: "program",
    configure: (url, token) => ({
      place: run(),
      text: `curl '${url}/v1/remember' -H 'Authorization: Bearer ${token}' -d '{"query": "${t("What do I like?", "我喜欢什么？")}"}'`,
    }),
  },
];
