// The first screen of an empty vault, which leads to a first chat that knows its owner.

import type { ComponentChildren } from "preact";
import { useEffect, useState } from "preact/hooks";

import { reachable } from "../lib/api.ts";
import { count, t } from "../lib/language.ts";
import { useLive } from "../lib/load.ts";
import { replaceRoute } from "../lib/route.ts";
import { status } from "../lib/status.ts";
import { useStore } from "../lib/store.ts";
import type { Schemas } from "../lib/types.ts";
import { Button, Copyable } from "../parts/controls.tsx";
import { LinkRow, Page, Section, Tag } from "../parts/layout.tsx";
import { isConnected } from "./clients.tsx";
import { AppChoice } from "./connect.tsx";
import { Editor } from "./editor.tsx";
import { ProfileLink } from "./project.tsx";

/** Where the app opens: here while the vault is empty, and at Review from then on. */
export function Opening() {
  const now = useStore(status);
  const isReachable = useStore(reachable);
  useEffect(() => {
    if (now || !isReachable)
      replaceRoute(now?.records === 0 && now.pending_transactions === 0 ? "#/start" : "#/review");
  }, [now, isReachable]);
  return null;
}

function Stage({ title, done, children }: { title: string; done?: string; children: ComponentChildren }) {
  return (
    <Section title={title} tools={done && <Tag tone="good">{done}</Tag>}>
      {children}
    </Section>
  );
}

function BringIn() {
  const [isAdding, setAdding] = useState(false);
  return (
    <>
      <div class="card">
        <p>
          {t(
            "Ask the AI that knows you best, and paste its answer as a list below.",
            "问问最了解你的 AI，再从下面的入口粘贴它的回答。",
          )}
        </p>
        <Copyable
          compact
          label={t("What to ask", "可以这样问")}
          text={t(
            "List everything that you remember about me, as plain text with one fact on each line. Write each so that it stands alone, and leave out guesses.",
            "请列出你记得的关于我的一切。用纯文本，每行一条，每条单独看也要完整，不要写猜测的内容。",
          )}
        />
      </div>
      <div class="list">
        <LinkRow
          href="#/import"
          title={t("Paste a list, or import a file", "粘贴清单，或导入文件")}
          detail={t("Also exports from ChatGPT, Claude, mem0 and more.", "也支持 ChatGPT、Claude、mem0 等的导出文件。")}
        />
      </div>
      <Button icon="pencil" onClick={() => setAdding(true)}>
        {t("Write one yourself", "自己写一条")}
      </Button>
      {isAdding && <Editor onClose={() => setAdding(false)} />}
    </>
  );
}

export function Start() {
  const records = useStore(status)?.records ?? 0;
  const connected = useLive<Schemas["Clients"]>("/v1/clients").data?.clients.filter(isConnected).length ?? 0;
  return (
    <Page title={t("Welcome to Memoor", "欢迎使用 Memoor")}>
      <p class="lead">{t("One memory for every AI you use, in three steps.", "三步，让你的所有 AI 共用一份记忆。")}</p>
      <Stage
        title={t("1. Connect an AI", "1. 连接 AI")}
        done={connected > 0 ? t(`${connected} connected`, `已连接 ${connected} 个`) : undefined}
      >
        <div class="card">
          <AppChoice />
        </div>
      </Stage>
      <Stage
        title={t("2. Bring in your memories", "2. 导入你的记忆")}
        done={records > 0 ? count(records, "memory", "memories", "条记忆") : undefined}
      >
        <BringIn />
      </Stage>
      <Stage title={t("3. See what your AIs know", "3. 看看 AI 知道什么")}>
        <div class="list">
          <ProfileLink />
        </div>
      </Stage>
    </Page>
  );
}
