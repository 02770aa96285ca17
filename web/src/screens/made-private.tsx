import { path, send } from "../lib/api.ts";
import { t } from "../lib/language.ts";
import { useAction } from "../lib/load.ts";
import { Button, Footer } from "../parts/controls.tsx";
import { announce } from "../parts/toast.tsx";

/** Follows a record's move to the private store, and offers to clean the history that it leaves behind. */
export function MadePrivate({ id, onClose }: { id: string; onClose: () => void }) {
  const action = useAction();
  const clean = async () => {
    await send("POST", path`/v1/memory/${id}/purge`, { history: true });
    announce(t("Git history no longer holds it", "Git 历史里已经没有它了"));
    onClose();
  };
  return (
    <>
      <p>
        {t(
          "It is hidden from AI clients, and now lives on this device alone.",
          "AI 客户端已看不到它，它现在只保存在这台设备上。",
        )}
      </p>
      <p>
        {t(
          "Git history still holds its text. Cleaning rewrites that history and keeps the memory. It cannot be undone, and if you sync, the Status screen then says how to replace the remote.",
          "Git 历史里仍有它的内容。清理会改写历史，并保留这条记忆。此操作无法撤销；如果你开启了同步，状态页随后会说明如何替换远程仓库。",
        )}
      </p>
      <Footer action={action}>
        <Button look="danger" busy={action.busy} onClick={() => action.run(clean)}>
          {t("Clean Git history", "清理 Git 历史")}
        </Button>
        {/* Last, where the second of two taps would land. */}
        <Button onClick={onClose}>{t("Not now", "暂不清理")}</Button>
      </Footer>
    </>
  );
}
