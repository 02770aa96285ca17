import { useState } from "preact/hooks";

import { path, receiptsOf, send } from "../lib/api.ts";
import { percent, t } from "../lib/language.ts";
import { useAction } from "../lib/load.ts";
import { fieldName, outcomeName, valueName } from "../lib/names.ts";
import type { Memory, Result } from "../lib/types.ts";
import { dayOf } from "../lib/zone.ts";
import { Button, Footer, Form, Input, optionsOf, Select, Switch, TextArea } from "../parts/controls.tsx";
import { Difference } from "../parts/difference.tsx";
import { useDomains } from "../parts/domains.ts";
import { Sheet } from "../parts/layout.tsx";
import { Notice } from "../parts/notices.tsx";
import { announce } from "../parts/toast.tsx";
import { MadePrivate } from "./made-private.tsx";

function draftOf(memory?: Memory) {
  return {
    content: memory?.content ?? "",
    domain: memory?.domain ?? "",
    scope: memory?.scope ?? "",
    privacy: memory?.privacy ?? "internal",
    importance: String(memory?.importance ?? 0.5),
    expire_at: dayOf(memory?.expire_at ?? ""),
    tags: memory?.tags.join(", ") ?? "",
  };
}
type Draft = ReturnType<typeof draftOf>;

/** Only what the owner has touched is sent, so everything else stays as it is, or takes the vault's default. */
function fieldsToSend(touched: Partial<Draft>): Record<string, unknown> {
  const { tags, expire_at, importance, domain, scope } = touched;
  return {
    ...touched,
    domain: domain || undefined,
    scope: scope === "" ? "global" : scope,
    importance: importance && Number(importance),
    expire_at: expire_at === "" ? null : expire_at,
    tags: tags?.split(/[,，、]/),
  };
}

export function announceSaved(result: Result): void {
  const [receipt] = receiptsOf(result);
  if (receipt?.diff) announce(t("Saved", "已保存"), result.transaction_id);
  else announce(outcomeName("duplicate"));
}

/** Adds a memory, or changes one. `memory` may move on while the sheet is open. */
export function Editor({ memory, onClose }: { memory?: Memory; onClose: () => void }) {
  const [base, setBase] = useState(memory);
  const [touched, setTouched] = useState<Partial<Draft>>({});
  const [supersedes, setSupersedes] = useState(false);
  const [isWithdrawn, setWithdrawn] = useState(false);
  const action = useAction();
  const domains = useDomains();
  const draft = { ...draftOf(base), ...touched };
  const bind = <Name extends keyof Draft>(name: Name) => ({
    label: fieldName(name),
    value: draft[name],
    onChange: (value: string) => setTouched({ ...touched, [name]: value }),
  });
  const isReworded = base && draft.content !== base.content;

  const submit = (): Promise<Result> => {
    const fields = fieldsToSend(touched);
    if (!base) return send("POST", "/v1/memory", fields);
    const change = { ...fields, expected_revision: base.revision };
    if (!supersedes || !isReworded) return send("PATCH", path`/v1/memory/${base.id}`, change);
    const evidence = { source: "owner", reason: t("The fact has changed.", "事实已改变。") };
    return send("POST", "/v1/transactions", {
      operation: "SUPERSEDE",
      record_id: base.id,
      target: base.domain,
      ...change,
      ...evidence,
    });
  };
  const save = async () => {
    if (Object.keys(touched).length === 0) return onClose();
    const result = await submit();
    if (receiptsOf(result)[0]?.left_in_history) return setWithdrawn(true);
    announceSaved(result);
    onClose();
  };
  if (base && isWithdrawn) {
    return (
      <Sheet title={t("Now private", "已设为私密")} onClose={onClose}>
        <MadePrivate id={base.id} onClose={onClose} />
      </Sheet>
    );
  }
  return (
    <Sheet title={memory ? t("Edit memory", "编辑记忆") : t("New memory", "新的记忆")} onClose={onClose}>
      <Form action={action} submit={save}>
        {base && memory && memory.revision !== base.revision && !action.busy && (
          <>
            <Notice>{t("It was changed elsewhere while you were editing.", "你编辑期间，它在别处被改动了。")}</Notice>
            <Difference before={base.content} after={memory.content} />
            <Button onClick={() => setBase(memory)}>{t("Go on with my edit", "继续我的编辑")}</Button>
          </>
        )}
        <TextArea
          {...bind("content")}
          label={t("Text", "内容")}
          placeholder={t("One thing worth remembering", "一件值得记住的事")}
          autofocus
        />
        {isReworded && (
          <div class="list">
            <Switch
              label={t("The fact has changed", "事实已改变")}
              detail={t("The old text stays on record as what used to be true.", "旧内容会作为曾经的事实保留下来。")}
              value={supersedes}
              onChange={setSupersedes}
            />
          </div>
        )}
        <div class="pair">
          <Select {...bind("domain")} options={base ? domains : [["", t("Automatic", "自动")], ...domains]} />
          <Input {...bind("scope")} placeholder="global" autocapitalize="off" />
          <Select
            {...bind("privacy")}
            options={optionsOf(["public", "internal", "sensitive", "no-upload"], valueName)}
          />
          <Select
            {...bind("importance")}
            options={optionsOf(["0.1", "0.3", "0.5", "0.7", "0.9"], (share) => percent(Number(share)))}
          />
          <Input {...bind("expire_at")} type="date" />
          <Input {...bind("tags")} autocapitalize="off" />
        </div>
        <Footer action={action}>
          <Button look="primary" busy={action.busy}>
            {t("Save", "保存")}
          </Button>
        </Footer>
      </Form>
    </Sheet>
  );
}
