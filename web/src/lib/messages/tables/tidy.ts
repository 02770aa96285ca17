// Messages about tidying and the chat model.

import type { Table } from "../table.ts";

export default {
  "tidy.bad_reply": "对话模型{0}。",
  "tidy.check_settings": "请检查 config.toml 中 [chat] 下的 `url`、`key` 和 `model`。",
  "tidy.cut_short": "的回复被截断了",
  "tidy.hosted_ceiling": "云端模型最多只能开放到 `sensitive`。",
  "tidy.hosted_no_upload": "[chat] 下的模型不在本机运行，它的 `privacy` 不能是 `no-upload`。",
  "tidy.incomplete_settings": "[chat] 需要同时设置 `url` 和 `model`。",
  "tidy.look_again": ["Check again to see what is left.", "请重新检查一次。"],
  "tidy.model_refused": ["refused the request (status {0})", "拒绝了请求（状态码 {0}）"],
  "tidy.no_candidates": "没有给出候选记忆的列表",
  "tidy.no_draft": "有一份草稿没有写成。{0}",
  "tidy.no_finding": [
    "This finding is gone. It may be settled, or its memories may have changed.{~0}",
    "这一项已不存在：可能已经处理，或相关的记忆有了改动。{~0}",
  ],
  "tidy.no_text": "没有给出文字",
  "tidy.no_verdicts": "没有给出判断结果的列表",
  "tidy.not_a_completion": ["answered in a form that Memoor cannot read", "的回复格式不对"],
  "tidy.not_dismissed": ["That suggestion is not dismissed.{~0}", "这条建议没有被忽略。{~0}"],
  "tidy.settings_example": '例如：`url = "http://127.0.0.1:11434/v1"`，`model = "qwen3"`。',
  "tidy.stopping": "服务器正在停止。",
  "tidy.too_long": "写出的内容远多于给它的内容",
} satisfies Table;
