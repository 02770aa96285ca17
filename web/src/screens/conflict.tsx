import { refusalOf, send } from "../lib/api.ts";
import { t } from "../lib/language.ts";
import { useAction } from "../lib/load.ts";
import type { Conflict } from "../lib/types.ts";
import { Button, Footer } from "../parts/controls.tsx";
import { OldAndNew } from "../parts/old-and-new.tsx";
import { announce, warn } from "../parts/toast.tsx";

export function ConflictCard({ conflict: { ids, memories } }: { conflict: Conflict }) {
  const [newer, older] = memories;
  const action = useAction();
  const keep = (which: string, done: string) => () =>
    action.run(async () => {
      const request = { ids, keep: which, expected_revisions: memories.map(({ revision }) => revision) };
      try {
        announce(done, (await send("POST", "/v1/conflicts/resolve", request)).transaction_id);
      } catch (error) {
        if (!["revision_conflict", "not_found"].includes(refusalOf(error).code)) throw error;
        // The card may be about to go, so this is not said on it.
        warn(t("Your choice was not saved: one of the two has just changed.", "你的选择没有生效：其中一条刚被改动。"));
      }
    });
  return (
    <article class="card" aria-label={t("Conflict", "冲突")}>
      <OldAndNew older={older} newer={newer} />
      <Button
        look="primary"
        icon="check"
        busy={action.busy}
        onClick={keep(newer.id, t("The old fact was replaced", "旧记忆已被取代"))}
      >
        {t("Replace the old fact", "取代旧记忆")}
      </Button>
      <Footer action={action}>
        <Button busy={action.busy} onClick={keep(older.id, t("The new one was archived", "新记忆已归档"))}>
          {t("Keep the old", "保留旧的")}
        </Button>
        <Button busy={action.busy} onClick={keep("both", t("Kept both", "两条都已保留"))}>
          {t("Both are true", "两条都对")}
        </Button>
      </Footer>
    </article>
  );
}
