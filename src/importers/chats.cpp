// The data exports of ChatGPT and Claude.

#include <re2/re2.h>

#include <algorithm>
#include <map>

#include "importers/import_job.hpp"
#include "record/record.hpp"
#include "support/text.hpp"

namespace memoor::importers {
namespace {

/// A conversation is kept in parts of about this size, so that only the part with a secret is refused, and a
/// conversation that has grown since the last import adds only its new parts.
constexpr size_t kPartBytes = 32 * 1024;

struct Turn {
  /// Empty for a document.
  std::string_view speaker;
  std::string text;
  Json time;
};

/// `base` has the conversation's title, date and id.
Result<> add_transcript(ImportJob& job, const std::string& where, Json base, const std::vector<Turn>& turns) {
  base["domain"] = kSessionsDomain;
  set_if_present(base, "session_at", Json(member(base, "recorded_at")));
  std::string text;
  size_t parts = 0;
  const auto add_part = [&] {
    Json memory = base;
    memory["content"] = std::exchange(text, {});
    if (++parts > 1) memory["title"] = trim(fmt("{} ({})", text_of(base, "title"), parts));
    return job.add(fmt("{}, part {}", where, parts), std::move(memory));
  };
  for (const Turn& turn : turns) {
    if (trim(turn.text).empty()) continue;
    std::string turn_text = turn.speaker.empty() ? turn.text : fmt("**{}:** {}\n\n", turn.speaker, trim(turn.text));
    std::erase(turn_text, '\0');
    for (std::string_view rest = turn_text; !rest.empty();) {
      std::string_view piece = truncate(rest, 4 * kPartBytes);
      if (const size_t end = piece.rfind('\n'); piece.size() < rest.size() && end != piece.npos && end > kPartBytes) {
        piece = piece.substr(0, end + 1);
      }
      if (!text.empty() && text.size() + piece.size() > kPartBytes) TRY(add_part());
      if (text.empty() && parts > 0) set_if_present(base, "recorded_at", turn.time);
      text += piece;
      rest.remove_prefix(piece.size());
    }
  }
  return text.empty() ? job.skip(where, msg("import.no_text", "It has no text.")) : add_part();
}

/// A text, or the texts in a list of texts and blocks.
std::string joined_text(const Json& parts) {
  std::vector<std::string> texts;
  for (const Json& part : parts) {
    const Json& text = part.is_string() ? part : member(part, "text");
    if (text.is_string() && !text.get_ref<const std::string&>().empty()) texts.push_back(text.get<std::string>());
  }
  return join(texts, "\n\n");
}

std::string location_with_id(const ParsedItem& parsed, const std::string& id) {
  return id.empty() ? parsed.where : fmt("{} ({})", parsed.where, truncate(title_of(id), 40));
}

class ChatGptReader {
 public:
  explicit ChatGptReader(ImportJob& job) : job_(job) {}

  Result<> read(const ParsedItem& parsed) {
    const Json& item = parsed.value;
    if (parsed.item.is_wrapper) return {};
    if (!member(item, "mapping").is_object()) return read_saved_memory(parsed);
    const std::string id = text_of(item, item.contains("conversation_id") ? "conversation_id" : "id");
    const std::string where = location_with_id(parsed, id);
    Json base = job_.memory("");
    set_if_present(base, "recorded_at", date_of(member(item, "create_time")));
    set_if_present(base, "source_id", id);

    std::vector<Turn> turns;
    for (const Json* message : current_branch(item)) {
      const Json& content = member(*message, "content");
      const Json time = date_of(member(*message, "create_time"));
      const std::string role = text_of(member(*message, "author"), "role"), recipient = text_of(*message, "recipient");
      std::string text = joined_text(member(content, content.contains("parts") ? "parts" : "text"));
      Json dated = base;
      set_if_present(dated, "recorded_at", time);
      TRY(read_context(where, content, dated));
      if (role == "assistant" && recipient == "bio") {
        TRY(read_bio(where, text, dated));
      } else if ((role == "user" || role == "assistant") && (recipient.empty() || recipient == "all") &&
                 member(member(*message, "metadata"), "is_visually_hidden_from_conversation") != true) {
        turns.push_back({role == "user" ? "User" : "Assistant", std::move(text), time});
      }
    }
    if (!job_.wants_conversations) return {};
    set_if_present(base, "title", title_of(text_of(item, "title")));
    return add_transcript(job_, where, std::move(base), turns);
  }

 private:
  /// The messages on the path to the last message shown. The other branches of the tree are discarded replies.
  static std::vector<const Json*> current_branch(const Json& conversation) {
    std::map<std::string, const Json*> nodes;
    std::string newest;
    Json newest_time;
    const Json& mapping = member(conversation, "mapping");
    for (auto node = mapping.begin(); node != mapping.end(); ++node) {
      nodes[node.key()] = &*node;
      const Json& time = member(member(*node, "message"), "create_time");
      if (!member(*node, "children").empty() || time < newest_time) continue;
      newest = node.key();
      newest_time = time;
    }
    const std::string current = text_of(conversation, "current_node");
    std::vector<const Json*> messages;
    for (auto node = nodes.extract(nodes.contains(current) ? current : newest); node;) {
      messages.push_back(&member(*node.mapped(), "message"));
      node = nodes.extract(text_of(*node.mapped(), "parent"));
    }
    std::ranges::reverse(messages);
    return messages;
  }

  /// Skips duplicates: every conversation has a copy of the memories and instructions that the user had then.
  Result<> add_once(const std::string& where, Result<Json> memory) {
    if (!memory) return job_.skip(where, memory.error());
    const std::string text = text_of(*memory, "content");
    if (trim(text).empty() || !seen_.insert(text_key(text)).second) return {};
    return job_.add(where, *std::move(memory));
  }

  /// `bio` is the tool through which ChatGPT saves a memory.
  Result<> read_bio(const std::string& where, const std::string& text, Json memory) {
    static const RE2 forget(R"((?i)^\s*(?:forget\b|忘记|忘掉))");
    if (RE2::PartialMatch(text, forget)) {
      return job_.skip(where,
                       msg("import.forget_request",
                           "It tells ChatGPT to forget something. Check that no imported memory still says it."));
    }
    memory["content"] = text;
    return add_once(where, std::move(memory));
  }

  Result<> read_context(const std::string& where, const Json& content, const Json& base) {
    TRY(each_list_item(text_of(content, "model_set_context"), base,
                       [&](size_t, Result<Json> memory) { return add_once(where, std::move(memory)); }));
    for (const std::string_view name : {"user_profile", "user_instructions"}) {
      std::string text = text_of(content, name);
      if (text.empty()) continue;
      // After its own introduction, ChatGPT puts backticks around the user's words. This is not Markdown: the words may
      // have fences of their own, so only the first and the last count.
      const size_t first = text.find("```"), last = text.rfind("```");
      if (text.starts_with("The user provided") && first != text.npos && last >= first + 3) {
        text = text.substr(first + 3, last - first - 3);
      }
      Json memory = base;
      memory["content"] = text;
      if (name == "user_instructions") memory["kind"] = "preference";
      TRY(add_once(where, std::move(memory)));
    }
    return {};
  }

  Result<> read_saved_memory(const ParsedItem& parsed) {
    const Json& item = parsed.value;
    for (const Json* text : {&item, &member(item, "content"), &member(item, "memory"), &member(item, "text")}) {
      if (!text->is_string()) continue;
      Json memory = job_.memory(text->get<std::string>());
      set_if_present(memory, "recorded_at",
                     date_of(member(item, item.contains("created_at") ? "created_at" : "updated_at")));
      return add_once(parsed.where, std::move(memory));
    }
    return job_.skip(parsed.where,
                     msg("import.not_chatgpt", "It is neither a conversation nor a memory of ChatGPT's."));
  }

  ImportJob& job_;
  std::set<std::string> seen_;
};

class ClaudeReader {
 public:
  ClaudeReader(ImportJob& job, Files files) : job_(job) {
    std::erase_if(files, [](const File* file) { return file->base().starts_with("conversations"); });
    job.prescan(files, {"\"prompt_template\"", "\"docs\""},
                [&](const Json& project) { projects_[text_of(project, "uuid")] = text_of(project, "name"); });
  }

  Result<> read(const ParsedItem& parsed) {
    const Json& item = parsed.value;
    if (parsed.item.is_wrapper) return {};
    if (item.contains("chat_messages")) return read_conversation(parsed);
    if (item.contains("prompt_template") || item.contains("docs")) return read_project(parsed);
    if (item.contains("conversations_memory") || item.contains("project_memories") || item.contains("memory_files")) {
      return read_memories(parsed);
    }
    return job_.skip(parsed.where,
                     msg("import.not_claude", "It is not a conversation, a project or the memories of Claude."));
  }

 private:
  std::string scope_of(const std::string& project) {
    std::string name = title_of(truncate(trim(projects_[project]).empty() ? project : projects_[project], 200));
    std::erase(name, ',');
    return std::string(kProjectPrefix) + name;
  }

  Json memory_from(const Json& item, const char* text) const {
    Json memory = job_.memory(text_of(item, text));
    set_if_present(memory, "recorded_at",
                   date_of(member(item, item.contains("created_at") ? "created_at" : "updated_at")));
    set_if_present(memory, "source_id", member(item, "uuid"));
    return memory;
  }

  Result<> read_conversation(const ParsedItem& parsed) {
    std::vector<Turn> turns;
    for (const Json& message : member(parsed.value, "chat_messages")) {
      std::string text = joined_text(member(message, "content"));
      if (text.empty()) text = text_of(message, "text");
      for (const Json& attachment : member(message, "attachments")) {
        text += "\n\n" + text_of(attachment, "extracted_content");
      }
      turns.push_back({fold(text_of(message, "sender")) == "human" ? "User" : "Assistant", std::move(text),
                       date_of(member(message, "created_at"))});
    }
    Json base = memory_from(parsed.value, "");
    set_if_present(base, "title", title_of(text_of(parsed.value, "name")));
    return add_transcript(job_, location_with_id(parsed, text_of(parsed.value, "uuid")), std::move(base), turns);
  }

  Result<> read_project(const ParsedItem& parsed) {
    const std::string scope = scope_of(text_of(parsed.value, "uuid"));
    for (const char* name : {"description", "prompt_template"}) {
      if (trim(text_of(parsed.value, name)).empty()) continue;
      Json memory = memory_from(parsed.value, name);
      memory["scope"] = scope;
      if (std::string_view(name) == "prompt_template") memory["kind"] = "preference";
      TRY(job_.add(fmt("{}, {}", parsed.where, name), std::move(memory)));
    }
    for (size_t number = 0; const Json& document : member(parsed.value, "docs")) {
      if (!job_.wants_conversations) {
        ++job_.unread_conversations;
        continue;
      }
      Json base = memory_from(document, "");
      base["scope"] = scope;
      set_if_present(base, "title", title_of(text_of(document, "filename")));
      TRY(add_transcript(job_, fmt("{}, document {}", parsed.where, ++number), std::move(base),
                         {{"", text_of(document, "content"), {}}}));
    }
    return {};
  }

  Result<> read_memories(const ParsedItem& parsed) {
    Json base = job_.memory("");
    TRY(import_list(job_, parsed.where + ", line ", text_of(parsed.value, "conversations_memory"), base));
    const Json& projects = member(parsed.value, "project_memories");
    for (auto project = projects.begin(); projects.is_object() && project != projects.end(); ++project) {
      base["scope"] = scope_of(project.key());
      TRY(import_list(job_, location_with_id(parsed, project.key()) + ", line ", text_of(projects, project.key()),
                      base));
    }
    for (size_t number = 0; const Json& file : member(parsed.value, "memory_files")) {
      Json memory = memory_from(file, "content");
      set_if_present(memory, "title", title_of(text_of(file, "path")));
      TRY(job_.add(fmt("{}, file {}", parsed.where, ++number), std::move(memory)));
    }
    return {};
  }

  ImportJob& job_;
  std::map<std::string, std::string> projects_;
};

}  // namespace

Result<> read_chatgpt(ImportJob& job, const Files& files) {
  ChatGptReader reader(job);
  const auto should_parse = [&](const JsonItem& item) {
    if (job.wants_conversations || !item.text.contains("\"mapping\"")) return true;
    ++job.unread_conversations;
    return item.text.contains("\"bio\"") || item.text.contains("_editable_context");
  };
  return job.each_json(files, [&](const ParsedItem& parsed) { return reader.read(parsed); }, should_parse);
}

Result<> read_claude(ImportJob& job, const Files& files) {
  ClaudeReader reader(job, files);
  const auto should_parse = [&](const JsonItem& item) {
    if (job.wants_conversations || !item.text.contains("\"chat_messages\"")) return true;
    ++job.unread_conversations;
    return false;
  };
  return job.each_json(files, [&](const ParsedItem& parsed) { return reader.read(parsed); }, should_parse);
}

}  // namespace memoor::importers
