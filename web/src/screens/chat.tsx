// For chats with no tools: memory goes in by copying, and changes come back by pasting.

import { useState } from "preact/hooks";

import { call } from "../lib/api.ts";
import { useDraft } from "../lib/drafts.ts";
import { extractTransactions, type Found } from "../lib/extract.ts";
import { count, locale, t } from "../lib/language.ts";
import { useAction } from "../lib/load.ts";
import { ceilingName } from "../lib/names.ts";
import { keepPastes } from "../lib/pastes.ts";
import type { Privacy, Schemas } from "../lib/types.ts";
import { Button, Copyable, Footer, Form, Input, optionsOf, Select, TextArea } from "../parts/controls.tsx";
import { useDomains } from "../parts/domains.ts";
import { Page, Section, Sheet } from "../parts/layout.tsx";
import { Notice } from "../parts/notices.tsx";
import { Pasted } from "./pasted.tsx";

type Pack = Schemas["ContextPack"];

function PackSheet({ pack, onClose }: { pack: Pack; onClose: () => void }) {
  return (
    <Sheet title={t("Paste this into your chat", "把它粘贴到对话里")} onClose={onClose}>
      <p class="meta">
        <span>{count(pack.memories.length, "memory", "memories", "条记忆")}</span>
        <span>{t(`about ${pack.tokens} tokens`, `约 ${pack.tokens} token`)}</span>
        {pack.omitted > 0 && <span>{t(`${pack.omitted} did not fit`, `${pack.omitted} 条放不下`)}</span>}
      </p>
      {pack.memories.length === 0 && (
        <Notice>
          {t(
            "No memory fits what you asked for. The pack only tells the chat how to propose new ones.",
            "没有符合条件的记忆。这个上下文包只会告诉对话如何提议新记忆。",
          )}
        </Notice>
      )}
      <Copyable label={t("Context pack", "上下文包")} text={pack.text} />
    </Sheet>
  );
}

function PackForm() {
  const [query, setQuery] = useDraft("pack.query", "");
  const [domain, setDomain] = useDraft("pack.domain", "");
  const [budget, setBudget] = useDraft("pack.budget", "2000");
  const [privacy, setPrivacy] = useState<Privacy>("internal");
  const [pack, setPack] = useState<Pack>();
  const action = useAction();
  const request = { query, domains: domain ? [domain] : [], max_tokens: Number(budget), privacy, instructions: true };
  return (
    <div class="card">
      <Form action={action} submit={() => call<Pack>("POST", "/v1/context", request).then(setPack)}>
        <Input
          label={t("What will you talk about?", "你想聊什么？")}
          placeholder={t("Leave it empty for what matters most", "留空则带上最重要的记忆")}
          value={query}
          onChange={setQuery}
        />
        <div class="pair">
          <Select
            label={t("Domain", "领域")}
            value={domain}
            options={[["", t("Any", "不限")], ...useDomains()]}
            onChange={setDomain}
          />
          <Select
            label={t("At most", "篇幅上限")}
            value={budget}
            options={optionsOf(
              ["1000", "2000", "4000", "8000", "16000"],
              (size) => `${Number(size).toLocaleString(locale())} ${t("tokens", "token")}`,
            )}
            onChange={setBudget}
          />
        </div>
        <Select
          label={t("What it may hold", "可以包含")}
          value={privacy}
          options={optionsOf<Privacy>(["public", "internal", "sensitive"], ceilingName)}
          onChange={setPrivacy}
        />
        <Footer action={action}>
          <Button look="primary" busy={action.busy}>
            {t("Make a context pack", "生成上下文包")}
          </Button>
        </Footer>
      </Form>
      {pack && <PackSheet pack={pack} onClose={() => setPack(undefined)} />}
    </div>
  );
}

function PasteForm() {
  const [reply, setReply] = useDraft("reply", "");
  const [found, setFound] = useState<Found>();
  const read = () => {
    const now = extractTransactions(reply, t("Pasted from a chat", "粘贴自对话"));
    keepPastes(now.groups, now.mends);
    setFound(now);
    // What could not be read stays in the box, to be mended.
    if (now.groups.length > 0) setReply(now.broken.join("\n\n"));
  };
  return (
    <div class="card">
      <TextArea
        label={t("The chat's whole reply", "对话的完整回复")}
        placeholder={t("Prose, code blocks and all", "连同正文和代码块一起粘贴")}
        value={reply}
        onChange={setReply}
      />
      {!!found?.broken.length && (
        <Notice tone="bad">
          {t(
            "A change in this text is cut short or is not valid JSON. Mend it, or ask the chat to write it again.",
            "这段文字里有一项改动不完整或不是有效的 JSON。请修正，或让对话重写一遍。",
          )}
        </Notice>
      )}
      {found?.groups.length === 0 && found.broken.length === 0 && (
        <Notice tone="bad">
          {t(
            "There is no change in this text. Give the chat a context pack first: it says how to write one.",
            "这段文字里没有改动。请先把上下文包发给对话，里面说明了该怎么写。",
          )}
        </Notice>
      )}
      <div class="actions">
        <Button look="primary" onClick={read}>
          {t("See the changes", "查看改动")}
        </Button>
      </div>
    </div>
  );
}

export function Chat() {
  return (
    <Page title={t("Any chat", "任意对话")}>
      <p class="lead">
        {t(
          "A chat that cannot connect can still use your memory, by copy and paste.",
          "无法连接的对话，复制粘贴也能用上记忆。",
        )}
      </p>
      <Section title={t("1. Take your memory along", "1. 带上你的记忆")}>
        <PackForm />
      </Section>
      <Section title={t("2. Bring back what is new", "2. 带回新的内容")}>
        <PasteForm />
        <Pasted />
      </Section>
    </Page>
  );
}
