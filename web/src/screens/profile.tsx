// What every chat starts with, and taking memories into and out of it.

import { useState } from "preact/hooks";

import { address, path, refusalOf, send } from "../lib/api.ts";
import { count, t } from "../lib/language.ts";
import { useAction, useGet } from "../lib/load.ts";
import { ceilingName, isProject, profileReason, scopeName } from "../lib/names.ts";
import { replaceRoute } from "../lib/route.ts";
import type { Memory, Receipt, Schemas } from "../lib/types.ts";
import { Button, Footer, optionsOf, Select } from "../parts/controls.tsx";
import { Chapter, Chapters, Passage } from "../parts/document.tsx";
import { useScopes } from "../parts/domains.ts";
import { isPrivate } from "../parts/fields.tsx";
import { Icon } from "../parts/icon.tsx";
import { Page, Section, Tag } from "../parts/layout.tsx";
import { Await, Empty, headline, Notice } from "../parts/notices.tsx";
import { announce } from "../parts/toast.tsx";

type Profile = Schemas["Profile"];
type Choice = Memory["in_profile"];

async function choose({ id, revision, pinned }: Memory, choice: Choice): Promise<void> {
  const change = { in_profile: choice, expected_revision: revision };
  const { transaction_id } = await send<Receipt>("PATCH", path`/v1/memory/${id}`, change);
  const outcomes = {
    always: t("Added to the profile", "已加入画像"),
    never: pinned ? t("Taken out, and unpinned", "已移出画像，并取消置顶") : t("Taken out", "已移出画像"),
    auto: t("Left to Memoor", "已交给 Memoor 决定"),
  };
  announce(outcomes[choice], transaction_id);
}

/** Takes a memory out, or else undoes that. */
function Toggle({ memory, isOut }: { memory: Memory; isOut: boolean }) {
  const action = useAction();
  const failed = (error: unknown) => announce(headline(refusalOf(error)));
  return (
    <button
      class="round"
      aria-label={isOut ? t("Let Memoor decide", "交给 Memoor 决定") : t("Take out", "移出画像")}
      aria-disabled={action.busy}
      onClick={() => action.run(() => choose(memory, isOut ? "auto" : "never").catch(failed))}
    >
      <Icon name={isOut ? "undo" : "close"} />
    </button>
  );
}

function Contents({ profile, isEditing }: { profile: Profile; isEditing: boolean }) {
  const { enabled, entries, omitted, taken_out, tokens, scope } = profile;
  const memories = entries.map(({ memory }) => memory);
  const show = (memory: Memory) => (
    <Passage key={memory.id} memory={memory}>
      {isEditing && <Toggle memory={memory} isOut={memory.in_profile === "never"} />}
    </Passage>
  );
  const chapter = (title: string, those: Memory[]) =>
    those.length > 0 && <Chapter title={title}>{those.map(show)}</Chapter>;
  return (
    <>
      {!enabled && (
        <Notice>
          {t("The profile is off for the client that you signed in as.", "你登录所用的客户端已关闭画像。")}
        </Notice>
      )}
      {enabled && entries.length === 0 && (
        <Empty icon="person" title={t("Nothing here yet", "画像还是空的")}>
          <p>
            {t(
              "Memoor fills it with who you are and what you like. You can also open any memory and add it.",
              "Memoor 会把关于你本人和你的喜好的记忆放进来。你也可以打开任意一条记忆，把它加入画像。",
            )}
          </p>
        </Empty>
      )}
      {entries.length > 0 && (
        <article class="card document">
          <Chapters memories={memories.filter((memory) => !isProject(memory.scope))} show={show} />
          {chapter(
            scopeName(scope ?? ""),
            memories.filter((memory) => isProject(memory.scope)),
          )}
          <p class="aside">
            {count(entries.length, "memory", "memories", "条记忆")} ·{" "}
            {t(`about ${tokens} tokens`, `约 ${tokens} 个 token`)}
          </p>
        </article>
      )}
      {omitted.length + taken_out.length > 0 && (
        <div class="card document">
          {chapter(t("No room for these", "放不下的"), omitted)}
          {chapter(t("Kept out", "不放入画像的"), taken_out)}
        </div>
      )}
    </>
  );
}

export function ProfilePage({ fields }: { fields: URLSearchParams }) {
  const view = { scope: fields.get("scope") ?? "", privacy: fields.get("privacy") ?? "" };
  const change = (changes: Partial<typeof view>) => replaceRoute(address("#/profile", { ...view, ...changes }));
  const loaded = useGet<Profile>(address("/v1/profile", view));
  const projects = optionsOf(useScopes().filter(isProject), scopeName);
  const [isEditing, setEditing] = useState(false);
  const edit = (
    <Button look="quiet" onClick={() => setEditing(!isEditing)}>
      {isEditing ? t("Done", "完成") : t("Edit", "编辑")}
    </Button>
  );
  return (
    <Page title={t("Profile", "画像")} back="#/memories" tools={edit}>
      <div class="stack">
        <p class="aside">
          {t(
            "What every chat knows about you. What you take out is still found when it is asked about.",
            "每次对话都会带上这些关于你的记忆。移出的记忆在被问到时仍能找到。",
          )}
        </p>
        <div class="chips">
          <Select
            filter
            label={t("Project", "项目")}
            value={view.scope}
            options={[["", t("No project", "不含项目")], ...projects]}
            onChange={(scope) => change({ scope })}
          />
          <Select
            filter
            label={t("For a client that sees", "客户端可见范围")}
            value={view.privacy}
            options={[["", ceilingName("internal")], ...optionsOf(["sensitive", "no-upload"], ceilingName)]}
            onChange={(privacy) => change({ privacy })}
          />
        </div>
      </div>
      <Await loaded={loaded}>{(profile) => <Contents profile={profile} isEditing={isEditing} />}</Await>
    </Page>
  );
}

/** On a memory's screen: whether it is in the profile, and the buttons that change that. */
export function ProfileChoice({ memory }: { memory: Memory }) {
  const { id, scope, user_id, privacy, pinned, in_profile } = memory;
  const view = { scope, user_id, privacy: privacy === "public" ? "" : privacy };
  const profile = useGet<Profile>(address("/v1/profile", view)).data;
  const action = useAction();
  if (!profile) return null;
  const reason = profile.entries.find((entry) => entry.memory.id === id)?.reason;
  const isChosen = pinned || in_profile === "always";
  const button = (choice: Choice, label: string) => (
    <Button busy={action.busy} onClick={() => action.run(() => choose(memory, choice))}>
      {label}
    </Button>
  );
  return (
    <Section title={t("Profile", "画像")} tools={reason && <Tag tone="good">{profileReason(reason)}</Tag>}>
      <div class="card">
        <p>
          {reason
            ? isPrivate(memory)
              ? t(
                  "It is private, so only clients that you allow to see such memories start with it.",
                  "它是私密的，只有你允许查看这类记忆的客户端，对话开始时才会带上它。",
                )
              : t("Every chat starts with this memory.", "每次对话开始时都会带上这条记忆。")
            : profile.omitted.some((one) => one.id === id)
              ? t("The profile has no room for this memory.", "画像里放不下这条记忆。")
              : t(
                  "Chats that may see this memory get it only when it is relevant.",
                  "有权查看这条记忆的对话，只在相关时才会拿到它。",
                )}
        </p>
        <Footer action={action}>
          {!pinned && in_profile !== "auto" && button("auto", t("Let Memoor decide", "交给 Memoor 决定"))}
          {!isChosen && button("always", reason ? t("Always keep", "始终保留") : t("Add to profile", "加入画像"))}
          {(isChosen || reason) && button("never", t("Take out", "移出画像"))}
        </Footer>
      </div>
    </Section>
  );
}
