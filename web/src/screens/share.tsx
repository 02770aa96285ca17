// What other apps have shared. Any app or site can share, so nothing is sent until the owner says so.

import { send } from "../lib/api.ts";
import { useDraft } from "../lib/drafts.ts";
import { extractTransactions } from "../lib/extract.ts";
import { t } from "../lib/language.ts";
import { useAction } from "../lib/load.ts";
import { fieldName, valueName } from "../lib/names.ts";
import { keepPastes, pastes } from "../lib/pastes.ts";
import { route } from "../lib/route.ts";
import { dropShare, isCollected, reviseShare, type Shared, shares } from "../lib/shares.ts";
import { useStore } from "../lib/store.ts";
import type { Privacy } from "../lib/types.ts";
import { Button, Footer, Form, optionsOf, Select, TextArea } from "../parts/controls.tsx";
import { Page } from "../parts/layout.tsx";
import { Empty, Notice } from "../parts/notices.tsx";
import { announceSaved } from "./editor.tsx";
import { Pasted } from "./pasted.tsx";

function ShareCard({ shared: { key, text } }: { shared: Shared }) {
  const [privacy, setPrivacy] = useDraft<Privacy>(`share ${key}`, "internal");
  const action = useAction();
  const { groups, mends, broken } = extractTransactions(text, t("Pasted from a chat", "粘贴自对话"));
  const save = async () => {
    announceSaved(await send("POST", "/v1/memory", { content: text, source: "shared", privacy }));
    dropShare(key);
  };
  const seeChanges = () => {
    keepPastes(groups, mends);
    if (broken.length > 0) reviseShare(key, broken.join("\n\n"));
    else dropShare(key);
  };
  return (
    <article class="card">
      <Form action={action} submit={save}>
        <TextArea label={t("Shared text", "分享的内容")} value={text} onChange={(now) => reviseShare(key, now)} />
        {broken.length > 0 && (
          <Notice>
            {t("A change in this text is cut short or cannot be read.", "这段文字里有一项改动不完整，或无法读取。")}
          </Notice>
        )}
        {groups.length === 0 && (
          <Select
            label={fieldName("privacy")}
            value={privacy}
            options={optionsOf<Privacy>(["public", "internal", "sensitive", "no-upload"], valueName)}
            onChange={setPrivacy}
          />
        )}
        <Footer action={action}>
          <Button onClick={() => dropShare(key)}>{t("Discard", "丢弃")}</Button>
          {/* With no key, this button would turn into Save in the middle of its click, and submit the form. */}
          {groups.length > 0 ? (
            <Button key="changes" look="primary" onClick={seeChanges}>
              {t("See the changes", "查看改动")}
            </Button>
          ) : (
            <Button look="primary" busy={action.busy}>
              {t("Save", "保存")}
            </Button>
          )}
        </Footer>
      </Form>
    </article>
  );
}

/** `isMissed` means that the browser had dropped the service worker, so that nothing took the text. */
export function Share({ isMissed }: { isMissed: boolean }) {
  const all = useStore(shares);
  return (
    <Page title={t("Shared with Memoor", "分享到 Memoor")}>
      {isMissed && (
        <Notice tone="bad">
          {t("The text did not arrive. Please share it again.", "没有收到分享的内容，请再分享一次。")}
        </Notice>
      )}
      {all.map((shared) => (
        <ShareCard key={shared.key} shared={shared} />
      ))}
      <Pasted />
      {all.length === 0 && !isMissed && <NothingWaits />}
    </Page>
  );
}

function NothingWaits() {
  const hasCards = useStore(pastes).length > 0;
  if (!useStore(isCollected) || hasCards) return null;
  return (
    <Empty icon="check" title={t("Nothing waits to be saved", "没有待保存的内容")}>
      <p>{t("In any app, select text and share it with Memoor.", "在任何应用里选中文字，分享给 Memoor 即可。")}</p>
    </Empty>
  );
}

/** On every other screen, such as the one that signing in leads to. */
export function ShareBanner() {
  const isElsewhere = useStore(route).screen !== "share";
  if (!useStore(shares).length || !isElsewhere) return null;
  return (
    <Notice>
      <a href="#/share">{t("Text that you shared is not saved yet.", "你分享的内容还没有保存。")}</a>
    </Notice>
  );
}
