// Messages about deleting for good.

import type { Table } from "../table.ts";

export default {
  "purge.close_first": ["Make it private first, or delete it for good.", "请先把它设为私密，或者彻底删除它。"],
  "purge.nothing_in_git": [
    "The vault's Git holds nothing of this memory.{~0}",
    "记忆库的 Git 中没有这条记忆的任何内容。{~0}",
  ],
  "purge.policy_unreadable": "无法读取 POLICY.md，因此不知道哪些文件是私密的。",
  "purge.remains_in_backups": "备份、导出的文件和磁盘快照里仍有这些文字，收到过它的对话里也还有。",
  "purge.remains_in_clones":
    "其他克隆里仍有这些文字。其他设备上的 Memoor 会停止同步，直到你在那里运行 `memoor sync --accept-purge`。其余的克隆请删除。",
  "purge.remains_in_pushed": "所有备份，以及你自己推送过的仓库，仍保留着旧的提交。",
  "purge.remains_kept_files": "你或备份插件再运行 `git add -A` 时，会把保留的文件重新提交。",
  "purge.remains_on_remote": [
    "If you sync, the remote still holds the text, and sync is halted until you replace the remote on the Status screen. A host may keep old commits and pull requests even then; to be sure, delete the repository there and make it anew.",
    "如果你开启了同步，远程仓库里仍有这些文字，同步会暂停，直到你在状态页替换远程仓库。即便如此，托管平台仍可能保留旧的提交和拉取请求；要万无一失，请删除那里的仓库并重新创建。",
  ],
  "purge.still_open": [
    "This memory is not private, so Git is where it belongs, and nothing was removed.{~0}",
    "这条记忆不是私密的，本就应该留在 Git 中，因此没有清除任何内容。{~0}",
  ],
  "purge.under_way": "正在进行中。",
  "purge.unfinished": "有一次彻底删除尚未完成，相关文字可能还在这台电脑上。{0}",
  "purge.will_retry": "{0}每分钟会重试一次，下次彻底删除或同步时也会重试。",
} satisfies Table;
