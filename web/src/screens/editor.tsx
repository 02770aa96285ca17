import { useState } from "preact/hooks";

import { path, receiptsOf, send } from "../lib/api.ts";
import { withExpiryNote } from "../lib/expiry.ts";
import { clearDraft, useDraft } from "../lib/drafts.ts";
import { date, percent, t } from "../lib/language.ts";
import { useAction } from "../lib/load.ts";
import { fieldName, outcomeName, valueName } from "../lib/names.ts";
import type { Memory, Result } from "../lib/types.ts";
import { dayOf } from "../lib/zone.ts";
import { Button, Footer, Form, Input, optionsOf, Select, Switch, TextArea } from "../parts/controls.tsx";
import { Difference } from "../parts/difference.tsx";
import { useDomains } from "../parts/domains.ts";
import { fieldText, isRetired } from "../parts/fields.tsx";
import { Facts, Sheet } from "../parts/layout.tsx";
import { Notice } from "../parts/notices.tsx";
import { ScopeChoice } from "../parts/scope-choice.tsx";
import { announce } from "../parts/toast.tsx";
import { clashesOf, draftKey, type Edit, type FieldName, fieldsToSend, formOf, withEdit } from "./edit-draft.ts";
import { MadePrivate } from "./made-private.tsx";

export function announceSaved(result: Result): void {
  const [receipt] = receiptsOf(result);
  if (!receipt?.diff) return announce(outcomeName("duplicate"));
  announce(withExpiryNote(t("Saved", "已保存"), [receipt]), result.transaction_id);
}

/** What has become of the fields that the owner is changing too. */
function Clashes({ clashes, memory, onAccept }: { clashes: Edit[]; memory: Memory; onAccept: () => void }) {
  const text = clashes.find(({ name }) => name === "content");
  const others = clashes.filter((edit) => edit !== text);
  return (
    <>
      <Notice>{t("It was changed elsewhere while you were editing.", "你编辑期间，它在别处被改动了。")}</Notice>
      {text && <Difference before={text.was} after={memory.content} />}
      <Facts facts={others.map(({ name }) => [fieldName(name), fieldText(name, memory[name]) || t("none", "无")])} />
      <Button onClick={onAccept}>{t("Go on with my edit", "继续我的编辑")}</Button>
    </>
  );
}

/** Adds a memory, or changes one. `memory` may move on while the sheet is open, or between two openings. */
export function Editor({ memory, onClose }: { memory?: Memory; onClose: () => void }) {
  const key = draftKey(memory?.id);
  const [edits, setEdits, clearEdits] = useDraft<Edit[]>(key, []);
  const [wantsSupersede, setSupersedes] = useDraft(`supersede.${key}`, false);
  const [isWithdrawn, setWithdrawn] = useState(false);
  const action = useAction();
  const domains = useDomains();
  const saved = formOf(memory);
  const valueOf = (name: FieldName) => edits.find((edit) => edit.name === name)?.typed ?? saved[name];
  const bind = (name: FieldName) => ({
    label: fieldName(name),
    value: valueOf(name),
    onChange: (typed: string) => setEdits(withEdit(edits, memory, name, typed)),
  });
  const clashes = clashesOf(edits, memory);
  const restores = memory !== undefined && isRetired(memory);
  const maySupersede = memory !== undefined && !restores && valueOf("content") !== memory.content;
  const expiry = valueOf("expire_at");

  const submit = (): Promise<Result> => {
    const fields = fieldsToSend(edits);
    if (!memory) return send("POST", "/v1/memory", fields);
    // Until the owner has accepted a clash, the old revision has the server refuse the change.
    const expected_revision = clashes[0]?.revision ?? memory.revision;
    const change = { ...fields, expected_revision, ...(restores && { status: "current" }) };
    if (!wantsSupersede || !maySupersede) return send("PATCH", path`/v1/memory/${memory.id}`, change);
    const evidence = { source: "owner", reason: t("The fact has changed.", "事实已改变。") };
    return send("POST", "/v1/transactions", {
      operation: "SUPERSEDE",
      record_id: memory.id,
      target: memory.domain,
      ...change,
      ...evidence,
    });
  };
  const forget = () => {
    clearEdits();
    clearDraft(`supersede.${key}`);
  };
  const save = async () => {
    if (edits.length === 0 && !restores) return onClose();
    const result = await submit();
    forget();
    if (memory && receiptsOf(result)[0]?.left_in_history) return setWithdrawn(true);
    announceSaved(result);
    onClose();
  };
  const discard = () => {
    forget();
    onClose();
  };
  if (memory && isWithdrawn) {
    return (
      <Sheet title={t("Now private", "已设为私密")} onClose={onClose}>
        <MadePrivate id={memory.id} onClose={onClose} />
      </Sheet>
    );
  }
  return (
    <Sheet title={memory ? t("Edit memory", "编辑记忆") : t("New memory", "新的记忆")} onClose={onClose}>
      <Form action={action} submit={save}>
        {restores && (
          <Notice>
            {t("This memory is no longer in use. Saving restores it.", "这条记忆已停用，保存会将它恢复。")}
          </Notice>
        )}
        {memory && clashes.length > 0 && !action.busy && (
          <Clashes
            clashes={clashes}
            memory={memory}
            onAccept={() =>
              setEdits(edits.map((edit) => ({ ...edit, was: saved[edit.name], revision: memory.revision })))
            }
          />
        )}
        <Input {...bind("title")} placeholder={t("Optional", "可不填")} />
        <TextArea
          {...bind("content")}
          label={t("Text", "内容")}
          placeholder={t("One thing worth remembering", "一件值得记住的事")}
          autofocus
        />
        {maySupersede && (
          <div class="list">
            <Switch
              label={t("The fact has changed", "事实已改变")}
              detail={t("The old text stays on record as what used to be true.", "旧内容会作为曾经的事实保留下来。")}
              value={wantsSupersede}
              onChange={setSupersedes}
            />
          </div>
        )}
        <div class="pair">
          <Select {...bind("domain")} options={memory ? domains : [["", t("Automatic", "自动")], ...domains]} />
          <ScopeChoice {...bind("scope")} />
          <Select
            {...bind("privacy")}
            options={optionsOf(["public", "internal", "sensitive", "no-upload"], valueName)}
          />
          <Select
            {...bind("importance")}
            options={optionsOf([...new Set(["0.1", "0.3", "0.5", "0.7", "0.9", saved.importance])].sort(), (share) =>
              percent(Number(share)),
            )}
          />
          <Input {...bind("expire_at")} type="date" />
          <Input {...bind("tags")} autocapitalize="off" />
        </div>
        {expiry && expiry !== saved.expire_at && expiry < dayOf(new Date().toISOString()) && !memory?.pinned && (
          <Notice>
            {t(
              `${date(expiry)} has passed, so it will be archived at once.`,
              `${date(expiry)}已过，保存后它会立即归档。`,
            )}
          </Notice>
        )}
        <Footer action={action}>
          {edits.length > 0 && <Button onClick={discard}>{t("Discard", "放弃修改")}</Button>}
          <Button look="primary" busy={action.busy}>
            {restores ? t("Save and restore", "保存并恢复") : t("Save", "保存")}
          </Button>
        </Footer>
      </Form>
    </Sheet>
  );
}
