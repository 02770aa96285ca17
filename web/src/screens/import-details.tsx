// The health and money details in an import, and the choice of keeping them private.

import { useState } from "preact/hooks";

import { count, t } from "../lib/language.ts";
import type { Detail } from "../lib/transfer.ts";
import { Button, Switch } from "../parts/controls.tsx";
import { Tag } from "../parts/layout.tsx";
import { Notice } from "../parts/notices.tsx";

const shownAtFirst = 5;

interface Props {
  details: Detail[];
  areOpen: boolean;
  /** Missing once the import is done. */
  onOpen?: (areOpen: boolean) => void;
}

export function ImportDetails({ details, areOpen, onOpen }: Props) {
  const [shown, setShown] = useState(shownAtFirst);
  if (details.length === 0) return null;
  const memories = count(details.length, "memory", "memories", "条记忆");
  const fate = areOpen
    ? t("Open to clients and saved in Git, like the rest.", "与其他记忆一样对客户端开放，并存入 Git。")
    : t("Sensitive: hidden from clients unless you allow them.", "设为敏感：未经你允许，客户端看不到。");
  return (
    <>
      <Notice>
        {t(`Health or money details in ${memories}.`, `有 ${memories}涉及健康或财务。`)}
        {!onOpen && <small>{fate}</small>}
      </Notice>
      <div class="list">
        {onOpen && (
          <Switch
            label={t("Keep them private", "设为私密")}
            detail={fate}
            value={!areOpen}
            onChange={(keeps) => onOpen(!keeps)}
          />
        )}
        {details.slice(0, shown).map(({ topic, excerpt }, at) => (
          <div key={at} class="row">
            <span class="grow clamp">{excerpt}</span>
            <Tag tone="warn">{topic === "health" ? t("Health", "健康") : t("Money", "财务")}</Tag>
          </div>
        ))}
      </div>
      {details.length > shown && (
        <Button look="quiet" onClick={() => setShown(shown + 100)}>
          {t("Show more", "显示更多")}
        </Button>
      )}
    </>
  );
}
