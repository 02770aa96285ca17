// Making a memory private, and cleaning the Git history that it leaves behind.

import { useRef, useState } from "preact/hooks";

import { get, path, receiptsOf, send } from "../lib/api.ts";
import { t } from "../lib/language.ts";
import { useAction, useLoad } from "../lib/load.ts";
import type { Memory } from "../lib/types.ts";
import { Button, Footer, Switch } from "../parts/controls.tsx";
import { isPrivate } from "../parts/fields.tsx";
import { Sheet } from "../parts/layout.tsx";
import { Excerpt } from "../parts/markdown.tsx";
import { Await } from "../parts/notices.tsx";
import { announce } from "../parts/toast.tsx";
import { previewPurge, purge, Purged, type PurgeReport } from "./purge.tsx";

interface Props {
  id: string;
  onClose: () => void;
}

/** Follows a record's move to the private store, and offers to clean the history that it leaves behind. */
export function MadePrivate({ id, onClose }: Props) {
  const action = useAction();
  const [report, setReport] = useState<PurgeReport>();
  if (report) {
    return (
      <Purged report={report} onClose={onClose}>
        {t("Git history no longer holds it.", "Git 历史里已经没有它了。")}
      </Purged>
    );
  }
  return (
    <>
      <p>
        {t(
          "It is hidden from AI clients, and now lives only on the computer where Memoor runs.",
          "AI 客户端已看不到它，它现在只保存在运行 Memoor 的电脑上。",
        )}
      </p>
      <p>
        {t(
          "Git history still holds its text. Cleaning rewrites that history and keeps the memory. It cannot be undone, and if you sync, you then replace the remote on the Status screen.",
          "Git 历史里仍有它的内容。清理会改写历史，并保留这条记忆。此操作无法撤销；如果你开启了同步，随后需在状态页替换远程仓库。",
        )}
      </p>
      <Footer action={action}>
        <Button
          look="danger"
          busy={action.busy}
          onClick={() => action.run(() => purge(id, { history: true }).then(setReport))}
        >
          {t("Clean Git history", "清理 Git 历史")}
        </Button>
        <Button onClick={onClose}>{t("Not now", "暂不清理")}</Button>
      </Footer>
    </>
  );
}

/** Asks once whether Git still holds the text, so that the answer outlasts the cleaning. */
function AlreadyPrivate({ id, onClose }: Props) {
  const answer = useRef<PurgeReport>(undefined);
  const preview = useLoad(id, async () => (answer.current ??= await previewPurge(id, { history: true })));
  if (preview.error?.code === "not_found") {
    return <p>{t("It is private, and Git history holds nothing of it.", "它是私密的，Git 历史里也没有它的内容。")}</p>;
  }
  return <Await loaded={preview}>{() => <MadePrivate id={id} onClose={onClose} />}</Await>;
}

/** An earlier version shares the level of the memory that it became, so this gives that one. */
async function latestVersion(id: string): Promise<Memory> {
  const read = (name: string) => get<Memory>(path`/v1/memory/${name}`);
  let memory = await read(id);
  for (const seen = new Set<string>(); memory.status === "superseded" && memory.superseded_by; seen.add(memory.id)) {
    const next = await read(memory.superseded_by).catch(() => undefined);
    if (next?.supersedes !== memory.id || seen.has(next.id)) break;
    memory = next;
  }
  return memory;
}

function Steps({ id, onClose }: Props) {
  const loaded = useLoad(id, () => latestVersion(id));
  const [isStrict, setStrict] = useState(false);
  const [withdrawn, setWithdrawn] = useState("");
  const action = useAction();
  const withdraw = async (memory: Memory) => {
    const change = { privacy: isStrict ? "no-upload" : "sensitive", expected_revision: memory.revision };
    const result = await send("PATCH", path`/v1/memory/${memory.id}`, change);
    if (receiptsOf(result)[0]?.left_in_history) return setWithdrawn(memory.id);
    announce(t("Now private", "已设为私密"), result.transaction_id);
    onClose();
  };
  if (withdrawn) return <MadePrivate id={withdrawn} onClose={onClose} />;
  return (
    <Await loaded={loaded}>
      {(memory) =>
        isPrivate(memory) && !action.busy ? (
          <AlreadyPrivate id={memory.id} onClose={onClose} />
        ) : (
          <>
            <div class="quote">
              <Excerpt text={memory.content} />
            </div>
            <p>
              {t(
                "AI clients stop getting this memory and all its versions, unless you allow a client private ones. Chats that were given it keep it.",
                "AI 客户端将不再拿到这条记忆及其所有版本，除非你允许某个客户端读取私密记忆。已经拿到它的对话仍会保留。",
              )}
            </p>
            <div class="list">
              <Switch
                label={t("Never upload it", "禁止上传")}
                detail={t(
                  "Also hidden from clients that may read sensitive memories.",
                  "对可读取敏感记忆的客户端也隐藏。",
                )}
                value={isStrict}
                onChange={setStrict}
              />
            </div>
            <Footer action={action}>
              <Button look="primary" busy={action.busy} onClick={() => action.run(() => withdraw(memory))}>
                {t("Make private", "设为私密")}
              </Button>
            </Footer>
          </>
        )
      }
    </Await>
  );
}

/** The whole job, for a memory in any state. It reads the memory afresh. */
export function MakePrivate({ memory, onClose }: { memory: Pick<Memory, "id">; onClose: () => void }) {
  return (
    <Sheet title={t("Make private", "设为私密")} onClose={onClose}>
      <Steps id={memory.id} onClose={onClose} />
    </Sheet>
  );
}
