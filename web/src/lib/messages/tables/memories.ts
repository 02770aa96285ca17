// Messages about reading and changing memories.

import type { Table } from "../table.ts";

export default {
  "chat.framing_tokens": "记忆前后的说明文字就要占 {0} 个 token。",
  "chat.match_in_long_note": "最匹配的是一篇长笔记的一部分，需要手动编辑。",
  "chat.match_is_proposal": "最匹配的只是一条提议，所有者可以拒绝它。",
  "chat.no_room": ["The size limit leaves no room for a memory.", "长度上限太小，放不下任何记忆。"],
  "chat.replay_damaged": "网关保存的对话笔记已损坏。",
  "read.ambiguous_handle": ["{0} fits several memories.{~1}", "{0} 对应着多条记忆。{~1}"],
  "read.ambiguous_prefix": "{0} 对应着多个 ID：{1}。",
  "read.give_longer_prefix": "请多输入几位 ID。",
  "read.short_prefix": "{0} 太短，不能代表 {1}。",
  "read.give_whole_id": ["Search for the one that is meant.", "请通过搜索找到想要的那一条。"],
  "read.no_guide": "没有指南 {0}。",
  "read.no_record": ["There is no such memory.{~0}", "找不到这条记忆。{~0}"],
  "read.query_required": ["There is nothing to search for.", "还没有输入搜索内容。"],
  "read.query_too_long": ["The search is longer than 256 KiB.", "搜索内容超过了 256 KiB。"],
  "read.search_for_id": ["It may have been deleted. Try searching for it.", "它可能已被删除，可以搜索看看。"],
  "read.send_question": ["Type a question, or a few words.", "请输入问题或几个词。"],
  "revise.add_context": [
    "Add the words around them, or give the whole new text.",
    "请带上前后的文字，或给出完整的新内容。",
  ],
  "revise.copy_exactly": [
    "Copy them exactly from the memory, or give the whole new text.",
    "请从记忆中原样复制，或给出完整的新内容。",
  ],
  "revise.fragment": [
    "The new text is only a fragment, and would replace the whole memory.",
    "新内容只是一个片段，却会替换掉整条记忆。",
  ],
  "revise.give_whole_text": [
    "Give the whole new text, or say which part to replace.",
    "请给出完整的新内容，或说明要替换哪一部分。",
  ],
  "revise.nothing_to_replace": [
    "The new text is only a {0}, and the memory has none for it to replace.",
    "新内容只有一个日期或数字，而这条记忆里没有可被它替换的内容。{~0}",
  ],
  "revise.old_value_missing": ["The words to replace are not in the memory.", "这条记忆里没有要替换的那段文字。"],
  "revise.old_value_repeated": [
    "The words to replace are in the memory more than once.",
    "要替换的文字在这条记忆里出现了不止一次。",
  ],
  "revise.several_to_replace": [
    "The new text is only a {0}, and the memory has {1} that it could replace.",
    "新内容只有一个日期或数字，而这条记忆里有 {1} 处可以替换。{~0}",
  ],
  "turn.id_form": ["", ""],
  "turn.not_found": ["There is no such kept turn.{~0}", "找不到这一轮对话。{~0}"],
  "write.add_instead": ["Add the new fact as a memory of its own.", "请把新内容另存为一条记忆。"],
  "write.ask_for_review": "请让所有者先审核。",
  "write.bad_replacement": [
    "The memory that should replace it is not saved, or has been archived.{~0}",
    "用来取代它的那条记忆不存在，或已被归档。{~0}",
  ],
  "write.change_existing": [
    "Change that memory, or leave out the id to add a new one.",
    "请修改那条记忆，或去掉 id 另存一条。",
  ],
  "write.change_rule": [
    "Change the rule in POLICY.md and confirm that under Status, or choose another domain.",
    "请修改 POLICY.md 中的规则并在“状态”页面确认，或换一个领域。",
  ],
  "write.check_markers": [
    "Check its text for Git's conflict markers, such as `<<<<<<<`.",
    "请检查文字中是否有 `<<<<<<<` 之类的 Git 冲突标记。",
  ],
  "write.close_current": [
    "Make the current version private, which covers them all.",
    "请把当前版本设为私密，它的所有版本都会随之变为私密。",
  ],
  "write.earlier_version": [
    "This is an earlier version of a memory, and shares its privacy.{~0}",
    "这是一条记忆的旧版本，隐私级别跟随当前版本。{~0}",
  ],
  "write.edit_by_hand": "请手动编辑 {0}。",
  "write.empty_filter": "没有任何筛选条件，这样会归档全部记忆。",
  "write.follow_replacement": ["Change the memory that replaced it.", "请修改取代了它的那条记忆。"],
  "write.give_filter": [
    "Choose at least one, such as a scope, a domain or a tag.",
    "请至少选择一个条件，例如范围、领域或标签。",
  ],
  "write.id_taken": ["There is already a memory with that id.{~0}", "已经有一条 id 相同的记忆了。{~0}"],
  "write.keep_apart": ["Save it as a memory of its own.", "请另存为一条新记忆。"],
  "write.keep_words_before_secret": "请保留每个 `[hidden secret]` 前面的文字。",
  "write.key_reused": [
    "This was already saved once, with different content.{~0}",
    "同一次操作已经以不同的内容保存过了。{~0}",
  ],
  "write.limit_domain": "领域",
  "write.limit_scope": "范围",
  "write.limit_user": "用户",
  "write.limits": "它只能写入：{0}。",
  "write.marked_private": ["One of the memory's fields marks it as private.", "这条记忆的某个字段把它标成了私密。"],
  "write.mend_header": "请手动修正文件头。Memoor 不会改写它读不懂的内容。",
  "write.mixes_stores": [
    "Private memories and others cannot be changed in one go.",
    "私密记忆和其他记忆不能一次同时修改。",
  ],
  "write.name_replacement": [
    "Choose one that holds now, or just archive this one.",
    "请选择一条现在有效的记忆；如果不需要取代，直接归档即可。",
  ],
  "write.narrow_filter": "请缩小筛选范围。",
  "write.nothing_to_supersede": [
    "This memory is “{1:value}”, so there is nothing to replace.{~0}",
    "这条记忆的状态是“{1:value}”，没有可取代的内容。{~0}",
  ],
  "write.once_private": [
    "This memory is private because it once was, whatever its header says.",
    "这条记忆曾是私密的，所以无论文件头怎么写，它仍是私密的。",
  ],
  "write.open_it": ["You can open it under Status.", "可以在“状态”页面开放它。"],
  "write.outside_limits": "这个客户端不能写入{0} {1}。",
  "write.page_is_one_note": [
    "The page {0} is one note, and memories cannot be added to it.",
    "页面 {0} 是一篇完整的笔记，不能往里添加记忆。",
  ],
  "write.paused": ["Writes are paused.", "写入已暂停。"],
  "write.private_by_hand": [
    "This memory is marked “{0:value}” and kept by hand in the vault, and a change would put its text into Git.",
    "这条记忆是“{0:value}”级别，由你手动保存在记忆库中；在这里修改会让它的文字进入 Git。",
  ],
  "write.private_by_rule": [
    "A rule for its folder, or a mark in its text, makes this memory “{0:value}”.",
    "所在文件夹的规则或文字中的标记，使这条记忆属于“{0:value}”级别。",
  ],
  "write.read_current": [
    "Look at it as it is now, and make the change again if you still want it.",
    "请看看它现在的内容；如果仍要修改，再试一次。",
  ],
  "write.resume": ["Resume them, and try again.", "恢复写入后再试。"],
  "write.same_scope": ["Choose two different scopes.", "请选择两个不同的范围。"],
  "write.send_as_sensitive": ["Set its privacy to “Sensitive”.", "请把隐私级别设为“敏感”。"],
  "write.send_private_alone": [
    "Do the sensitive and never-uploaded ones on their own.",
    "请单独处理“敏感”和“禁止上传”的记忆。",
  ],
  "write.stale_revision": ["This memory has changed in the meantime.{~0}{~1}", "这条记忆在此期间有过改动。{~0}{~1}"],
  "write.too_many_match": ["More than 20,000 memories match.", "符合条件的记忆超过了 20,000 条。"],
  "write.too_many_proposals": "这个客户端已有 1,000 项提议在等待审核。",
  "write.uncovers_secret": "新的文字会暴露这条记忆中隐藏的密钥或密码。",
  "write.unreadable_header": [
    "The header of this memory in {0} cannot be read in full: {1}",
    "无法完整读取这条记忆在 {0} 中的文件头：{1}",
  ],
  "write.update_note": [
    "Edit that note, or choose a domain instead of a page.",
    "请直接编辑那篇笔记，或改为选择一个领域。",
  ],
  "write.use_new_key": [
    "Look at what was saved, and start afresh if you still want this.",
    "请先看看已保存的内容；如果仍需要，再重新操作一次。",
  ],
  "write.would_grow": ["The memory would grow past 256 KiB.{~0}", "这条记忆会超过 256 KiB。{~0}"],
  "write.would_not_read_back": [
    "The memory would not read back from its file as it was written.",
    "这条记忆保存为 Markdown 后无法原样读回。",
  ],
} satisfies Table;
