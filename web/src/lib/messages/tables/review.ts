// Messages about proposals, undoing and conflicts.

import type { Table } from "../table.ts";

export default {
  "conflict.bad_keep": ["Keep one of the two, or both.", "请保留其中一条，或两条都保留。"],
  "conflict.changed": ["One of the two memories has just changed.{~0}", "其中一条记忆刚刚变了。{~0}"],
  "conflict.kept_is_retired": [
    "The memory to keep has been archived or replaced.{~0}",
    "要保留的那条记忆已被归档或取代。{~0}",
  ],
  "conflict.list_again": ["Read both again, and then choose.", "请重新查看这两条，再做选择。"],
  "conflict.needs_two_ids": ["Choose two different memories.", "请选择两条不同的记忆。"],
  "conflict.undo_resolution": "这个冲突已按相反的选择解决，请先撤销那次操作。",
  "review.all_left_out": "这项提议的每项改动都没有采用。",
  "review.already_undone": ["This change has been undone already.{~0}", "这项更改已经撤销过了。{~0}"],
  "review.change_record": ["Edit the memory as it is now.", "请直接修改现在的这条记忆。"],
  "review.changed_again": ["The memory has changed again, so nothing was saved.", "这条记忆又被改动了，所以没有保存。"],
  "review.changed_nothing": ["This changed no memory.{~0}", "这项更改没有改动任何记忆。{~0}"],
  "review.edits_not_a_list": ["The reworded texts cannot be read.", "无法读取修改后的文字。"],
  "review.incomplete_edit": [
    "One rewording lacks its text, or does not say which memory it is for.",
    "有一处修改缺少文字，或没有指明是哪条记忆。",
  ],
  "review.leave_it_out": "请先不采用这一项，之后再单独修改。",
  "review.look_again": "请看看现在批准会保存什么。",
  "review.no_old_id": ["A replacement does not say which memory it replaces.", "没有指明要取代哪条记忆。"],
  "review.no_replacement": [
    "Nothing in the proposal can take that memory's place.{~0}",
    "这项提议里没有可以取代那条记忆的内容。{~0}",
  ],
  "review.no_text_for_record": [
    "The proposal has no text for that memory.{~0}",
    "这项提议没有为这条记忆提出新的文字。{~0}",
  ],
  "review.not_found": ["There is no such change.{~0}", "找不到这项更改。{~0}"],
  "review.not_in_transaction": ["The proposal does not change that memory.{~0}", "这项提议没有改动那条记忆。{~0}"],
  "review.now_private": [
    "POLICY.md now keeps this memory out of Git.{~0}",
    "按照现在的 POLICY.md，这条记忆不能进入 Git。{~0}",
  ],
  "review.one_is_private": [
    "One of the memories has been made private, and cannot change with the others.",
    "其中一条记忆已设为私密，不能和其他记忆一起改动。",
  ],
  "review.only_decided": [
    "Only a change that was applied or rejected can be undone.",
    "只有已生效或已拒绝的更改才能撤销。",
  ],
  "review.preview_first": "请看看现在批准会保存什么，再决定批准还是拒绝。",
  "review.record_changed": ["The memory has changed since {1}.{~0}", "{1}之后，这条记忆又有过改动。{~0}"],
  "review.reject": "请拒绝这项提议。",
  "review.since_proposed": "提出这项提议",
  "review.since_transaction": ["that change", "那次更改"],
  "review.undo_instead": "请改用撤销。",
  "review.undo_later_first": [
    "Undo the later change first, or edit the memory as it is now.",
    "请先撤销后来的改动，或直接修改现在的这条记忆。",
  ],
  "review.undo_rejection_first": "请先撤销拒绝。",
  "review.undo_the_undo": ["To bring it back, undo the undo.{~0}", "要恢复它，请撤销那次撤销。{~0}"],
  "review.where_ids_are": [
    "It may have been deleted for good, or it changed nothing.",
    "它可能已被彻底删除，或当时没有改动任何内容。",
  ],
  "review.wrong_state": ["This change is {1:state}.{~0}", "这项更改现在的状态是“{1:state}”。{~0}"],
} satisfies Table;
