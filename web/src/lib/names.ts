// What the API's own words are called on the screen.

import { t } from "./language.ts";

type Table = Record<string, [english: string, chinese: string]>;

/** A word that the table lacks, such as a domain of the owner's own, is shown as it is. */
export function namer(table: Table): (word: string) => string {
  const names = new Map(Object.entries(table));
  return (word) => t(...(names.get(word) ?? [word, word]));
}

export const domainName = namer({
  projects: ["Projects", "项目"],
  people: ["People", "人物"],
  preferences: ["Preferences", "偏好"],
  operations: ["Operations", "运维"],
  notes: ["Notes", "笔记"],
  decisions: ["Decisions", "决策"],
  sources: ["Sources", "来源"],
  sessions: ["Sessions", "会话"],
});

export const projectPrefix = "project:";
export const isProject = (scope: string) => scope.startsWith(projectPrefix);

const sharedScopeName = namer({ global: ["Global", "全局"], user: ["Personal", "个人"] });

export function scopeName(scope: string): string {
  return isProject(scope) ? t("Project: ", "项目：") + scope.slice(projectPrefix.length) : sharedScopeName(scope);
}

export const valueName = namer({
  current: ["Current", "当前"],
  proposed: ["Proposed", "提议中"],
  unverified: ["Unverified", "未核实"],
  executed: ["Executed", "已执行"],
  superseded: ["Superseded", "已取代"],
  archived: ["Archived", "已归档"],
  pending: ["Pending", "待审核"],
  public: ["Public", "公开"],
  internal: ["Internal", "内部"],
  sensitive: ["Sensitive", "敏感"],
  "no-upload": ["Never uploaded", "禁止上传"],
  stated: ["Stated", "自述"],
  verified: ["Verified", "已核实"],
  inferred: ["Inferred", "推断"],
  fact: ["Fact", "事实"],
  preference: ["Preference", "偏好"],
  auto: ["Automatic", "自动"],
  always: ["Always", "始终"],
  never: ["Never", "从不"],
});

export const profileReason = namer({
  pinned: ["Pinned", "已置顶"],
  taken_in: ["Added by you", "由你加入"],
  automatic: ["Chosen by Memoor", "由 Memoor 选入"],
});

export const fieldName = namer({
  title: ["Title", "标题"],
  domain: ["Domain", "领域"],
  scope: ["Scope", "范围"],
  status: ["Status", "状态"],
  source: ["Source", "来源"],
  client: ["Written by", "写入者"],
  confidence: ["Confidence", "可信度"],
  privacy: ["Privacy", "隐私"],
  kind: ["Kind", "类型"],
  importance: ["Importance", "重要度"],
  pinned: ["Pinned", "置顶"],
  in_profile: ["In the profile", "放入画像"],
  tags: ["Tags", "标签"],
  aliases: ["Aliases", "别名"],
  project_repository: ["Repository", "代码仓库"],
  project_package: ["Package", "所属包"],
  user_id: ["User", "用户"],
  recorded_at: ["Recorded", "记录于"],
  updated_at: ["Updated", "更新于"],
  effective_at: ["Holds from", "生效于"],
  expire_at: ["Expires", "到期"],
  session_at: ["Conversation", "会话时间"],
  depends_on: ["Depends on", "依赖"],
  distinct_from: ["Distinct from", "区别于"],
  supersedes: ["Supersedes", "取代"],
  superseded_by: ["Superseded by", "被取代为"],
  source_client: ["App", "应用"],
  model: ["Model", "模型"],
  path: ["File", "文件"],
  revision: ["Revision", "版本"],
});

/** The fields on a memory's Details card. */
export const detailFields = [
  "source",
  "client",
  "confidence",
  "importance",
  "privacy",
  "tags",
  "effective_at",
  "project_repository",
  "project_package",
  "path",
];

export const outcomeName = namer({
  added: ["New", "新增"],
  duplicate: ["Already known", "已存在"],
  updated: ["Edit", "修改"],
  superseded: ["Replace", "取代"],
  appended: ["Extend", "补充"],
  archived: ["Archive", "归档"],
  discarded: ["Not kept", "不保留"],
  undone: ["Undo", "撤销"],
});

export const clientName = namer({
  owner: ["You", "你"],
  local: ["A program on this machine", "本机的程序"],
  memoor: ["Memoor", "Memoor"],
  inbox: ["The inbox", "收件箱"],
});

export const readKindName = namer({
  chat: ["In a chat", "对话中"],
  agent: ["In a coding session", "编程会话中"],
  search: ["Searched", "搜索"],
  fetch: ["Opened", "查看"],
  list: ["Listed", "浏览列表"],
  profile: ["Read the profile", "读取画像"],
  pack: ["In a context pack", "上下文包"],
  export: ["Exported", "导出"],
  receipt: ["While saving", "保存时"],
});

export const changeName = namer({
  added: ["Added", "新增"],
  edited: ["Edited", "修改"],
  replaced: ["Replaced", "取代"],
  archived: ["Archived", "归档"],
  expired: ["Expired", "到期"],
  restored: ["Restored", "恢复"],
  removed: ["Removed", "移除"],
  undone: ["Undone", "撤销"],
});

export const roleName = namer({
  read: ["Read only", "只读"],
  propose: ["Ask first", "先问我"],
  add: ["Add freely", "可直接新增"],
  write: ["Add and change", "可新增和修改"],
  owner: ["Owner", "所有者"],
});

export const roleMeaning = namer({
  read: ["It can look things up, and save nothing.", "可以查阅记忆，不能保存任何内容。"],
  propose: ["Everything it saves waits for your approval.", "它要保存的一切都先经你批准。"],
  add: ["It saves new things at once, and asks before changing any.", "新内容立即保存，修改已有内容前先问你。"],
  write: ["It saves and changes at once. You can undo any of it.", "新增和修改都立即生效，你随时可以撤销。"],
  owner: ["It sees everything, approves changes and manages clients.", "可查看全部内容、批准更改并管理客户端。"],
});

export const ceilingName = namer({
  public: ["Public memories only", "仅公开的记忆"],
  internal: ["Ordinary memories", "普通记忆"],
  sensitive: ["Sensitive ones too", "也包括敏感记忆"],
  "no-upload": ["Everything, even never-uploaded", "全部，包括禁止上传的"],
});

export const auditName = namer({
  ADD: ["Add", "新增"],
  DISMISS: ["Dismiss a suggestion", "忽略整理建议"],
  UPDATE: ["Edit", "修改"],
  SUPERSEDE: ["Replace", "取代"],
  ARCHIVE: ["Archive", "归档"],
  APPROVE: ["Approve", "批准"],
  REJECT: ["Reject", "拒绝"],
  UNDO: ["Undo", "撤销"],
  WITHDRAW: ["Move to the private store", "移入私密库"],
  REPAIR: ["Repair the history", "修复历史"],
  OPEN: ["Open private notes", "开放私密笔记"],
  OPEN_PREVIEW: ["Preview an opening", "预览开放"],
  IMPORT: ["Import", "导入"],
  TRANSACTION: ["Transaction", "事务"],
  AUTHENTICATE: ["Use a token", "使用令牌"],
  CLIENT_ADD: ["Add a client", "添加客户端"],
  CLIENT_UPDATE: ["Change a client", "修改客户端"],
  CLIENT_ROTATE: ["Replace a token", "更换令牌"],
  CLIENT_REVOKE: ["Revoke a client", "吊销客户端"],
  SIGN_IN: ["Sign in", "登录"],
  SIGN_OUT: ["Sign out", "退出登录"],
  OAUTH_APPROVE: ["Allow an app", "允许应用连接"],
  OAUTH_DENY: ["Deny an app", "拒绝应用连接"],
  OAUTH_REPLAY: ["Reuse a spent token", "重用已失效的令牌"],
  OAUTH_REVOKE: ["Give up a token", "交回令牌"],
  PAUSE: ["Pause writes", "暂停写入"],
  RESUME: ["Resume writes", "恢复写入"],
  REINDEX: ["Rebuild the index", "重建索引"],
  SYNC: ["Sync", "同步"],
  RESOLVE: ["Settle a conflict", "处理冲突"],
  REMOVE: ["Remove an old note", "清除过期笔记"],
  PURGE: ["Delete for good", "永久删除"],
  PURGE_PREVIEW: ["Preview a deletion", "预览永久删除"],
  MERGE_SCOPES: ["Merge scopes", "合并范围"],
  MOVE_PROJECT: ["Move a project", "移动项目"],
  KEEP_TURNS: ["Keep agents' turns", "保留编程助手的对话"],
  STOP_KEEPING_TURNS: ["Stop keeping agents' turns", "停止保留编程助手的对话"],
  FORGET_TURNS: ["Delete agents' turns", "删除编程助手的对话"],
  applied: ["Done", "已完成"],
  pending: ["Sent to review", "已送审"],
  rejected: ["Rejected", "已拒绝"],
  preview: ["Preview", "预览"],
  duplicate: ["Already known", "已存在"],
  discarded: ["Not kept", "不保留"],
  forbidden: ["Not allowed", "无权限"],
  unauthorized: ["Bad token", "令牌无效"],
  invalid_request: ["Invalid", "请求有误"],
  not_found: ["Not found", "未找到"],
  revision_conflict: ["Out of date", "版本冲突"],
  secret_detected: ["Held a secret", "含有密钥"],
  writes_paused: ["Paused", "已暂停"],
  already_exists: ["Name in use", "名称已被使用"],
  too_large: ["Too large", "内容过大"],
});

export const formatName = namer({
  memoor: ["Memoor", "Memoor"],
  openmemory: ["OpenMemory", "OpenMemory"],
  mcp: ["MCP memory server", "MCP 记忆服务器"],
  "basic-memory": ["Basic Memory", "Basic Memory"],
  chatgpt: ["ChatGPT", "ChatGPT"],
  claude: ["Claude", "Claude"],
  markdown: ["Markdown notes", "Markdown 笔记"],
  list: ["A list", "清单"],
  instructions: ["Agent instructions", "编程助手的指令文件"],
  "claude-code": ["Claude Code", "Claude Code"],
  codex: ["Codex", "Codex"],
  "gemini-cli": ["Gemini CLI", "Gemini CLI"],
});

export const stepName = namer({
  registered: ["Introduced itself, and has not asked yet", "已注册，尚未请求授权"],
  asked: ["Asked, and got no answer", "已请求授权，尚未答复"],
  denied: ["Denied", "已拒绝"],
  approved: ["Allowed, and has not fetched its token", "已允许，尚未领取令牌"],
  token_issued: ["Has a token, and has not used it", "已领取令牌，尚未使用"],
  connected: ["Was connected", "曾经连接成功"],
});
