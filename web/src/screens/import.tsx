// Importing always starts with a dry run, so that nothing is saved unseen.

import { useRef, useState } from "preact/hooks";

import { useDraft } from "../lib/drafts.ts";
import { t } from "../lib/language.ts";
import { useAction } from "../lib/load.ts";
import { formatName, valueName } from "../lib/names.ts";
import { type ImportOptions, importUpload, pastedName, type Report, upload } from "../lib/transfer.ts";
import { Button, Footer, Form, optionsOf, Select, Switch, TextArea } from "../parts/controls.tsx";
import { Icon } from "../parts/icon.tsx";
import { Page } from "../parts/layout.tsx";
import { ImportReport } from "./import-report.tsx";

const formats = [
  "chatgpt",
  "claude",
  "mem0",
  "openmemory",
  "mcp",
  "basic-memory",
  "markdown",
  "list",
  "instructions",
  "memoor",
];

function Picker({ file, onPick }: { file?: File; onPick: (file?: File) => void }) {
  return (
    <label class="picker">
      <Icon name="upload" />
      <strong>{file?.name ?? t("Choose a file", "选择文件")}</strong>
      <small>{t("An export as it came, or a folder as a zip", "原样的导出文件；文件夹请先压缩成 zip")}</small>
      <input type="file" onChange={(event) => onPick(event.currentTarget.files?.[0])} />
    </label>
  );
}

function Choices({ options, onChange }: { options: ImportOptions; onChange: (options: ImportOptions) => void }) {
  return (
    <>
      <div class="pair">
        <Select
          label={t("Format", "格式")}
          value={options.format}
          options={[["", t("Detect it", "自动识别")], ...optionsOf(formats, formatName)]}
          onChange={(format) => onChange({ ...options, format })}
        />
        <Select
          label={t("Least privacy", "隐私级别至少为")}
          value={options.privacy}
          options={[["", t("As it is", "保持原样")], ...optionsOf(["sensitive", "no-upload"], valueName)]}
          onChange={(privacy) => onChange({ ...options, privacy })}
        />
      </div>
      <div class="list">
        <Switch
          label={t("Whole conversations too", "同时导入完整对话")}
          detail={t("Kept under Sessions, and searched only on request.", "存入“会话”，只在指定时才搜索。")}
          value={options.conversations}
          onChange={(conversations) => onChange({ ...options, conversations })}
        />
      </div>
    </>
  );
}

export function Import() {
  const [file, setFile] = useState<File>();
  const [list, setList, clearList] = useDraft("import.list", "");
  const [options, setOptions, clearOptions] = useDraft<ImportOptions>("import.options", {
    format: "",
    privacy: "",
    conversations: false,
    user_id: "",
    open_personal: false,
  });
  const [preview, setPreview] = useState<Report>();
  // A result holds the only Undo of the whole import, so it stays until the owner leaves it.
  const [result, setResult, clearResult] = useDraft<Report | undefined>("import.result", undefined);
  const report = result ?? preview;
  const [progress, setProgress] = useState({ label: "", share: 0 });
  const action = useAction();
  /** The server keeps an upload for a while, so a file is sent once however often it is previewed. */
  const sent = useRef<{ source: File | string; id: string }>(undefined);

  const run = async (chosen: ImportOptions, dry_run: boolean) => {
    const showing = (label: string) => (share: number) => setProgress({ label, share });
    const source = file ?? list;
    const kept = sent.current?.source === source ? sent.current.id : undefined;
    sent.current = undefined;
    const id = kept ?? (await upload(file ?? new Blob([list]), showing(t("Sending", "正在上传"))));
    const fields = { ...chosen, upload: id, name: file?.name ?? pastedName, dry_run };
    const done = await importUpload(fields, showing(dry_run ? t("Reading", "正在读取") : t("Importing", "正在导入")));
    (dry_run ? setPreview : setResult)(done);
    setOptions(chosen);
    if (dry_run) sent.current = { source, id };
  };
  const leave = (isAllSaved = false) => {
    if (isAllSaved) {
      if (!file) clearList();
      clearOptions();
    } else {
      setOptions({ ...options, user_id: "", open_personal: false });
    }
    setFile(undefined);
    setPreview(undefined);
    clearResult();
  };
  const bar = action.busy && (
    <label class="field">
      <span>{progress.label}</span>
      <progress value={progress.share} />
    </label>
  );

  return (
    <Page title={t("Import", "导入")} back="#/status">
      <p class="lead">
        {t(
          "You see what would be added before anything is. Importing the same thing again adds nothing.",
          "保存前会先让你预览。重复导入不会产生重复的记忆。",
        )}
      </p>
      {report ? (
        <ImportReport
          report={report}
          action={action}
          opensPersonal={options.open_personal}
          onOpenPersonal={(open_personal) => setOptions({ ...options, open_personal })}
          onRun={(changes, isDry) => action.run(() => run({ ...options, ...changes }, isDry))}
          onLeave={leave}
        >
          {bar}
        </ImportReport>
      ) : (
        <div class="card">
          <Form action={action} submit={() => run(options, true)}>
            <Picker key={file} file={file} onPick={setFile} />
            {!file && (
              <TextArea
                label={t("Or paste a list", "或粘贴一份清单")}
                placeholder={t(
                  "One memory to a line. A heading ends with a colon.",
                  "每行一条记忆。小标题以冒号结尾。",
                )}
                value={list}
                onChange={setList}
              />
            )}
            <Choices options={options} onChange={setOptions} />
            {bar}
            <Footer action={action}>
              {file && !action.busy && <Button onClick={() => leave()}>{t("Clear", "清除")}</Button>}
              <Button look="primary" busy={action.busy}>
                {t("Preview", "预览")}
              </Button>
            </Footer>
          </Form>
        </div>
      )}
    </Page>
  );
}
