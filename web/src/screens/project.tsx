// All that is known about one project, as a page to read.

import { address, path } from "../lib/api.ts";
import { count, t } from "../lib/language.ts";
import { useGet, usePages } from "../lib/load.ts";
import { isProject, projectPrefix } from "../lib/names.ts";
import type { Memory, Schemas } from "../lib/types.ts";
import { Chapters, Passage } from "../parts/document.tsx";
import { LinkRow, Page } from "../parts/layout.tsx";
import { Await, Empty, More } from "../parts/notices.tsx";

function useProjects() {
  const { data, error } = useGet<Schemas["Scopes"]>("/v1/scopes");
  return { data: data?.scopes.filter(({ name }) => isProject(name)), error };
}

export function ProfileLink() {
  return (
    <LinkRow
      href="#/profile"
      title={t("Profile", "画像")}
      detail={t("What every chat knows about you", "每次对话都会带上的个人信息")}
    />
  );
}

/** The ways to the profile's page and the projects' pages. */
export function DocumentLinks() {
  const projects = useProjects().data?.length ?? 0;
  return (
    <div class="list">
      <ProfileLink />
      {projects > 0 && (
        <LinkRow
          href="#/project"
          title={t("Projects", "项目")}
          detail={count(projects, "project", "projects", "个项目")}
        />
      )}
    </div>
  );
}

export function Projects() {
  return (
    <Page title={t("Projects", "项目")} back="#/memories">
      <Await loaded={useProjects()}>
        {(projects) => (
          <div class="list">
            {projects.map(({ name: scope, records }) => {
              const name = scope.slice(projectPrefix.length);
              const detail = count(records, "memory", "memories", "条记忆");
              return <LinkRow key={name} href={path`#/project/${name}`} title={name} detail={detail} />;
            })}
          </div>
        )}
      </Await>
    </Page>
  );
}

export function ProjectPage({ name }: { name: string }) {
  const scope = projectPrefix + name;
  const pages = usePages<Memory>("/v1/memory", "memories", { scope, limit: 300 });
  // A document reads from its beginning, and the list comes newest first.
  const inOrder = (memories: Memory[]) => memories.toReversed().sort((one, other) => +other.pinned - +one.pinned);
  return (
    <Page title={name} back="#/project">
      <p class="meta lead">
        <a href={address("#/memories", { scope })}>{t("Search this project", "在此项目中搜索")}</a>
        <a href={address("#/profile", { scope })}>{t("What its chats start with", "它的对话开始时带上什么")}</a>
      </p>
      <Await loaded={pages}>
        {(memories) =>
          memories.length === 0 ? (
            <Empty icon="book" title={t("This project has no memories", "这个项目还没有记忆")} />
          ) : (
            <article class="card document">
              <Chapters memories={inOrder(memories)} show={(memory) => <Passage key={memory.id} memory={memory} />} />
            </article>
          )
        }
      </Await>
      <More pages={pages} />
    </Page>
  );
}
