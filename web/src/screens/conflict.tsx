import { Refusal, refusalOf, send } from "../lib/api.ts";
import { t } from "../lib/language.ts";
import { useAction } from "../lib/load.ts";
import { memoryLink } from "../lib/route.ts";
import type { Conflict } from "../lib/types.ts";
import { Button, Footer } from "../parts/controls.tsx";
import { Difference } from "../parts/difference.tsx";
import { When } from "../parts/layout.tsx";
import { announce } from "../parts/toast.tsx";

/** The card reloads by itself, so the server's advice on how to look again does not apply. */
function explain(error: unknown): never {
  const { code } = refusalOf(error);
  if (code !== "revision_conflict") throw error;
  throw new Refusal(code, "One of them has just changed. Read both again.");
}

export function ConflictCard({ conflict: { ids, memories } }: { conflict: Conflict }) {
  const [newer, older] = memories;
  const action = useAction();
  const keep = (which: string) => () =>
    action.run(async () => {
      const request = { ids, keep: which, expected_revisions: memories.map(({ revision }) => revision) };
      const { transaction_id } = await send("POST", "/v1/conflicts/resolve", request).catch(explain);
      const outcome = which === "both" ? t("Kept both", "两条都已保留") : t("The other was archived", "另一条已归档");
      announce(outcome, transaction_id);
    });
  return (
    <article class="card" aria-label={t("Conflict", "冲突")}>
      <div class="sides">
        {[older, newer].map((memory) => (
          <div key={memory.id} class="side">
            <div class="meta">
              <a href={memoryLink(memory.id)}>{memory === older ? t("Older", "较早") : t("Newer", "较新")}</a>
              <When time={memory.recorded_at} />
              {memory.updated_at && (
                <span>
                  {t("Edited: ", "修改：")}
                  <When time={memory.updated_at} />
                </span>
              )}
            </div>
            <Difference before={older.content} after={newer.content} only={memory === older ? "before" : "after"} />
            <small>{memory.source}</small>
            <Button busy={action.busy} onClick={keep(memory.id)}>
              {memory === older ? t("Keep older", "保留较早的") : t("Keep newer", "保留较新的")}
            </Button>
          </div>
        ))}
      </div>
      <Footer action={action}>
        <Button look="quiet" busy={action.busy} onClick={keep("both")}>
          {t("Both are true, keep both", "两条都对，都保留")}
        </Button>
      </Footer>
    </article>
  );
}
