// ChatGPT's data export.

#include <algorithm>
#include <map>

#include "importers/chats.hpp"
#include "importers/forget_requests.hpp"
#include "record/record.hpp"
#include "record/secrets.hpp"
#include "support/text.hpp"

namespace memoor::importers {
namespace {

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

  /// Adds the memories. It comes last, since any conversation may have had ChatGPT forget one of them.
  Result<> finish() {
    if (memories_.empty() && requests_.empty() && !has_saved_memories_) job_.no_memories = why_no_memories();
    for (const ForgetRequest& request : requests_) TRY(apply(request));
    for (Saved& saved : memories_) {
      if (seen_.contains(text_key(text_of(saved.memory, "content")))) continue;
      TRY(saved.is_forgotten
              ? job_.skip(saved.where, msg("import.forgotten", "You had ChatGPT forget this, so it is left out: {}",
                                           quote(mask_secrets(text_of(saved.memory, "content")))))
              : job_.add(saved.where, std::move(saved.memory)));
    }
    return {};
  }

 private:
  /// A time, and a count that orders the messages with the same time.
  using Moment = std::pair<Instant, size_t>;
  /// A memory that a conversation saved or was given.
  struct Saved {
    std::string where;
    Json memory;
    /// When it was last saved. A request to forget applies only to what came before it.
    Moment time;
    bool is_forgotten = false;
  };
  struct ForgetRequest {
    std::string where, text;
    Moment time;
  };

  static Message why_no_memories() {
    return msg("import.chatgpt_lacks_memories",
               "This export holds none of ChatGPT's saved memories. Recent exports leave them out. In ChatGPT, open "
               "Settings, Personalization, Manage memories, and copy the list.");
  }

  static std::optional<Instant> time_in(const Json& memory) {
    return parse_timestamp(text_of(memory, "recorded_at")).transform([](Timestamp time) { return time.instant; });
  }

  Result<> apply(const ForgetRequest& request) {
    std::vector<Saved*> earlier;
    std::vector<std::string_view> texts;
    for (Saved& saved : memories_) {
      if (saved.time >= request.time) continue;
      earlier.push_back(&saved);
      texts.emplace_back(saved.memory.at("content").get_ref<const std::string&>());
    }
    const std::vector<size_t> forgotten = forgotten_by(request.text, texts);
    for (const size_t at : forgotten) earlier[at]->is_forgotten = true;
    const std::string words = quote(mask_secrets(trim(request.text)));
    return job_.skip(
        request.where,
        forgotten.empty()
            ? msg("import.forget_unmatched",
                  "{} tells ChatGPT to forget something, and no memory has those words. Check that no "
                  "imported memory says it in others.",
                  words)
            : msg("import.forget_followed", "{} tells ChatGPT to forget something, and is no memory.", words));
  }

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

  /// Like `add_once`, but it waits for `finish`.
  Result<> keep_once(const std::string& where, Result<Json> memory) {
    if (!memory) return job_.skip(where, memory.error());
    const std::string text = text_of(*memory, "content");
    if (trim(text).empty()) return {};
    const Moment time(time_in(*memory).value_or(Instant::min()), ++count_);
    const auto [known, is_new] = positions_.try_emplace(text_key(text), memories_.size());
    if (is_new) memories_.emplace_back(where, *std::move(memory), time);
    memories_[known->second].time = std::max(memories_[known->second].time, time);
    return {};
  }

  /// `bio` is the tool through which ChatGPT saves and forgets.
  Result<> read_bio(const std::string& where, const std::string& text, Json memory) {
    BioMessage message = split_bio_message(text);
    for (std::string& request : message.forget_requests) {
      requests_.emplace_back(where, std::move(request), Moment(time_in(memory).value_or(Instant::max()), ++count_));
    }
    memory["content"] = message.memory;
    return keep_once(where, std::move(memory));
  }

  Result<> read_context(const std::string& where, const Json& content, const Json& base) {
    TRY(each_list_item(text_of(content, "model_set_context"), base,
                       [&](size_t, Result<Json> memory) { return keep_once(where, std::move(memory)); }));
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
      has_saved_memories_ = true;
      return add_once(parsed.where, std::move(memory));
    }
    return job_.skip(parsed.where,
                     msg("import.not_chatgpt", "It is neither a conversation nor a memory of ChatGPT's."));
  }

  ImportJob& job_;
  std::set<std::string> seen_;
  std::vector<Saved> memories_;
  /// The position of each text in `memories_`.
  std::map<std::string, size_t> positions_;
  std::vector<ForgetRequest> requests_;
  size_t count_ = 0;
  /// Whether the export has a list of the present memories.
  bool has_saved_memories_ = false;
};

}  // namespace

Result<> read_chatgpt(ImportJob& job, const Files& files) {
  ChatGptReader reader(job);
  const auto should_parse = [&](const JsonItem& item) {
    if (job.wants_conversations || !item.text.contains("\"mapping\"")) return true;
    ++job.unread_conversations;
    return item.text.contains("\"bio\"") || item.text.contains("_editable_context");
  };
  const Result<> read =
      job.each_json(files, [&](const ParsedItem& parsed) { return reader.read(parsed); }, should_parse);
  TRY(reader.finish());
  if (!read) job.no_memories = {};
  return read;
}

}  // namespace memoor::importers
