// Choosing an AI app, and the steps that connect it.

import type { ComponentChildren } from "preact";
import { useState } from "preact/hooks";

import { type App, apps } from "../lib/apps.ts";
import { t } from "../lib/language.ts";
import { useLive } from "../lib/load.ts";
import { type Setup, useSetup } from "../lib/setup.ts";
import type { Client, Role, Schemas } from "../lib/types.ts";
import { Button, Copyable } from "../parts/controls.tsx";
import { LinkRow, Page, Tag } from "../parts/layout.tsx";
import { Await, Notice } from "../parts/notices.tsx";
import { ClientSheet } from "./client.tsx";
import { isConnected } from "./clients.tsx";

export function AppChoice() {
  const groups: [string, App["kind"][]][] = [
    [t("Chats on the web and on your phone", "网页和手机上的对话"), ["hosted", "extension"]],
    [t("Apps on your computer", "电脑上的应用"), ["desktop", "agent"]],
    [t("Models by API, and anything else", "通过 API 使用的模型，以及其他"), ["gateway", "program"]],
  ];
  return (
    <>
      {groups.map(([title, kinds]) => (
        <div key={title} class="field">
          <span>{title}</span>
          <div class="chips">
            {apps()
              .filter(({ kind }) => kinds.includes(kind))
              .map(({ name, title }) => (
                <a key={name} class="chip" href={`#/connect/${name}`}>
                  {title}
                </a>
              ))}
          </div>
        </div>
      ))}
    </>
  );
}

function Step({ text, children }: { text: string; children?: ComponentChildren }) {
  return (
    <li>
      <div class="stack">
        <p>{text}</p>
        {children}
      </div>
    </li>
  );
}

function Command({ text }: { text: string }) {
  return <Copyable compact label={t("Command", "命令")} text={text} />;
}

function TokenButton({ app, role, label }: { app: App; role: Role; label: string }) {
  const [isOpen, setOpen] = useState(false);
  return (
    <>
      <Button onClick={() => setOpen(true)}>{label}</Button>
      {isOpen && <ClientSheet preset={{ app: app.name, role }} onClose={() => setOpen(false)} />}
    </>
  );
}

function HostedSteps({ app: { title }, setup }: { app: App; setup: Setup }) {
  return (
    <>
      {!setup.isPublic && (
        <Step
          text={t(
            `${title} runs on the internet, and cannot reach this address. Give Memoor a public one, for example with Tailscale, and start it again with that address:`,
            `${title} 运行在互联网上，访问不到现在的地址。先给 Memoor 一个公网地址（例如用 Tailscale），再带上这个地址重新启动：`,
          )}
        >
          <Command text={`tailscale funnel --bg ${location.port || "8001"}\nmemoor serve --public-url https://…`} />
          <a href="#/chat">{t("Or use copy and paste, with no address", "或者用复制粘贴，不需要地址")}</a>
        </Step>
      )}
      <Step
        text={t(
          `In ${title}'s settings, add a custom connector with Memoor's MCP address. It needs no id or secret.`,
          `在 ${title} 的设置里添加自定义连接器，填入 Memoor 的 MCP 地址，不需要 ID 或密钥。`,
        )}
      >
        {setup.isPublic && <Copyable compact label={t("MCP address", "MCP 地址")} text={`${setup.url}/mcp`} />}
      </Step>
      <Step
        text={t(
          "Memoor asks what it may see and do. Choose, and allow it.",
          "Memoor 会问它可以看什么、做什么。选好后点“允许”。",
        )}
      />
      <Step
        text={t(
          `Paste this into ${title}'s custom instructions, so that it knows when to look. It holds none of your facts.`,
          `把下面的话粘贴到 ${title} 的自定义指令里，它就知道何时查阅。其中不含你的任何信息。`,
        )}
      >
        <Copyable label={t("Instructions", "指令")} text={setup.routingNote} />
      </Step>
    </>
  );
}

function ExtensionSteps({ app }: { app: App }) {
  return (
    <>
      <Step
        text={t(
          "On a computer, these chats use Memoor's browser extension. In Chrome or Edge, open Extensions, turn on Developer mode, choose Load unpacked, and pick the extension folder that came with Memoor.",
          "在电脑上，这些对话通过 Memoor 的浏览器扩展使用记忆。在 Chrome 或 Edge 里打开“扩展程序”，开启“开发者模式”，选“加载已解压的扩展程序”，再选择 Memoor 自带的 extension 文件夹。",
        )}
      >
        <a href="#/chat">{t("On a phone, use copy and paste", "在手机上请用复制粘贴")}</a>
      </Step>
      <Step
        text={t(
          "Make a pairing line, and paste it into the extension's options.",
          "生成一条配对码，粘贴到扩展的选项页。",
        )}
      >
        <TokenButton app={app} role="add" label={t("Make a pairing line", "生成配对码")} />
      </Step>
      <Step
        text={t(
          "Type a message in any chat. Before you send it, have the extension add your notes.",
          "在任意对话里输入消息，发送前让扩展加上你的记忆。",
        )}
      />
    </>
  );
}

function CommandSteps({ app }: { app: App }) {
  const { name, title, kind } = app;
  const isByLink = ["cherry-studio", "chatbox"].includes(name);
  const options = isByLink ? "" : kind === "agent" ? " --write --hook" : " --write";
  const then = {
    gateway: t(
      `Start Memoor again, and give ${title} or your chat app the address and the key that the command printed.`,
      `重新启动 Memoor，再把命令给出的地址和密钥填进 ${title} 或你的对话应用。`,
    ),
    link: t(
      `Open the link that it prints, and switch Memoor on in ${title}.`,
      `打开它给出的链接，并在 ${title} 里启用 Memoor。`,
    ),
    restart: t(`Start ${title} again, and tell it to remember something.`, `重新启动 ${title}，让它记住一件事试试。`),
  };
  return (
    <>
      <Step text={t("Run this on the computer where Memoor is:", "在运行 Memoor 的电脑上执行：")}>
        <Command text={`memoor connect ${name}${options}`} />
      </Step>
      <Step text={then[kind === "gateway" ? kind : isByLink ? "link" : "restart"]} />
    </>
  );
}

function Steps({ app, setup }: { app: App; setup: Setup }) {
  if (app.kind === "hosted") return <HostedSteps app={app} setup={setup} />;
  if (app.kind === "extension") return <ExtensionSteps app={app} />;
  if (app.kind !== "program") return <CommandSteps app={app} />;
  return (
    <>
      <Step text={t("Make a token, and choose what it may see and do.", "生成一个令牌，并选择它可以看什么、做什么。")}>
        <TokenButton app={app} role="propose" label={t("Make a token", "生成令牌")} />
      </Step>
      <Step text={t("Copy the configuration that comes with it.", "复制随令牌给出的配置。")} />
    </>
  );
}

function Guide({ app }: { app: App }) {
  const setup = useSetup();
  const clients = useLive<Schemas["Clients"]>("/v1/clients").data?.clients ?? [];
  // The owner may name a client freely, so one that was made during these steps counts too.
  const [since] = useState(Date.now());
  const isThisApp = (client: Client) =>
    isConnected(client) &&
    (client.name.toLowerCase().startsWith(app.name) || Date.parse(client.created_at ?? "") > since);
  const isOnComputer = app.kind === "desktop" || app.kind === "agent";
  return (
    <>
      <Await loaded={setup}>
        {(known) => (
          <ol class="card steps">
            <Steps app={app} setup={known} />
          </ol>
        )}
      </Await>
      {isOnComputer && (
        <div class="card">
          <p>{t(`Is ${app.title} on another computer?`, `${app.title} 在另一台电脑上？`)}</p>
          {setup.data?.isPublic === false && (
            <Notice>
              {t("That computer must be able to reach Memoor's address.", "那台电脑必须能访问 Memoor 的地址。")}
            </Notice>
          )}
          <TokenButton app={app} role="write" label={t("Make a token", "生成令牌")} />
        </div>
      )}
      <p class="meta" role="status">
        {clients.filter(isThisApp).map(({ name }) => (
          <Tag key={name} tone="good">
            {t(`${name} is connected`, `${name} 已连接`)}
          </Tag>
        ))}
      </p>
      <div class="list">
        <LinkRow
          href="#/start"
          title={t("Next: bring in your memories", "下一步：导入你的记忆")}
          detail={t("So that it knows you from the first chat.", "让它从第一次对话起就了解你。")}
        />
      </div>
    </>
  );
}

export function Connect({ name }: { name: string }) {
  const app = apps().find((one) => one.name === name);
  return (
    <Page key={name} title={app?.title ?? t("Connect an AI", "连接 AI")} back={app ? "#/connect" : "#/clients"}>
      {app ? (
        <Guide app={app} />
      ) : (
        <div class="card">
          <AppChoice />
        </div>
      )}
    </Page>
  );
}
