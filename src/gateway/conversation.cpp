#include "gateway/conversation.hpp"

#include <algorithm>
#include <utility>

#include "memory/context/intent.hpp"
#include "support/crypto.hpp"
#include "support/text.hpp"

namespace memoor::gateway {
namespace {

enum class Speaker { system, user, model, tool };

bool is_content(const JsonNode& node) { return node.is_string() || node.is_array(); }

bool has_part(const JsonNode& content, std::string_view type) {
  return std::ranges::any_of(content.children, [&](const JsonNode& part) { return part["type"].text() == type; });
}

/// Whether an item is a message, a tool's call or its output. Others, such as reasoning, are no turn.
bool is_turn(const JsonNode& item) {
  const std::string type = item["type"].text();
  return type.empty() || type == "message" || type == "item_reference" || type.ends_with("_call") ||
         type.ends_with("_output") || type.starts_with("mcp_approval");
}

Speaker speaker_of(const JsonNode& message) {
  const std::string role = message["role"].text();
  if (role == "system" || role == "developer") return Speaker::system;
  if (role == "assistant") return Speaker::model;
  const JsonNode& content = message["content"];
  if (role != "user" || !is_content(content)) return Speaker::tool;
  if (!has_part(content, "tool_result")) return Speaker::user;
  // Text beside a tool's result is the client's own, unless the user has interrupted that tool to type it.
  const bool is_typed = std::ranges::any_of(texts_of(&content), is_interruption) && !typed_texts_of(&content).empty();
  return is_typed ? Speaker::user : Speaker::tool;
}

std::string key_after(std::string_view previous, Speaker speaker, const JsonNode& message, const JsonNode& content) {
  Sha256 digest;
  const auto add = [&](std::string_view text) {
    if (!text.empty()) digest.add(fmt("{}:{}", text.size(), text));
  };
  digest.add(fmt("{} {} ", previous, std::to_underlying(speaker)));
  if (speaker != Speaker::tool) std::ranges::for_each(typed_texts_of(&content), add);
  add(message["call_id"].text());
  for (const JsonNode* calls : {&content, &message["tool_calls"]}) {
    for (const JsonNode& call : calls->children) add(call["id"].text());
  }
  return digest.finish();
}

std::string read_stored_id(const JsonNode& body) {
  const JsonNode& named = body["conversation"];
  return named.is_set() ? (named.is_object() ? named["id"] : named).text() : body["previous_response_id"].text();
}

class ConversationReader {
 public:
  ConversationReader(Api api, const JsonNode& body, std::string_view seed) : result_{api, &body}, seed_(sha256(seed)) {
    if (api == Api::responses) result_.stored_id = read_stored_id(body);
    result_.is_first_turn = result_.stored_id.empty();
  }

  Conversation read() && {
    const JsonNode& body = *result_.body;
    const JsonNode& system = body[result_.api == Api::responses ? "instructions" : "system"];
    if (result_.api != Api::chat && is_content(system)) result_.system = &system;
    const JsonNode& messages = body[result_.api == Api::responses ? "input" : "messages"];
    if (result_.api == Api::responses && messages.is_string()) add(Speaker::user, messages, messages);
    if (!messages.is_array()) return std::move(result_);
    for (const JsonNode& message : messages.children) {
      if (is_turn(message)) add(speaker_of(message), message, message["content"]);
    }
    return std::move(result_);
  }

 private:
  void add(Speaker speaker, const JsonNode& message, const JsonNode& content) {
    auto& turns = result_.turns;
    if (speaker == Speaker::system) {
      const bool may_lead = result_.api != Api::messages && result_.is_first_turn;
      if (may_lead && result_.system == nullptr && is_content(content)) result_.system = &content;
      return;
    }
    if (speaker != Speaker::user) {
      result_.question.reset();
      result_.is_first_turn = false;
      result_.has_signed_reasoning |= has_part(content, "thinking") || has_part(content, "redacted_thinking");
    } else if (!typed_texts_of(&content).empty() || (!result_.question && !follows_tool_)) {
      // After a question or a tool result, a turn with no typed text was added by the client, and is no question.
      result_.question = turns.size();
    }
    if (speaker != Speaker::user) follows_tool_ = speaker == Speaker::tool;
    turns.push_back({key_after(turns.empty() ? seed_ : turns.back().key, speaker, message, content),
                     speaker == Speaker::user ? &content : nullptr, speaker == Speaker::model ? &content : nullptr});
  }

  Conversation result_;
  std::string seed_;
  bool follows_tool_ = false;
};

}  // namespace

Conversation read_conversation(Api api, const JsonNode& body, std::string_view seed) {
  return ConversationReader(api, body, seed).read();
}

std::vector<std::string> texts_of(const JsonNode* content) {
  if (content == nullptr) return {};
  if (content->is_string()) return {content->text()};
  std::vector<std::string> texts;
  for (const JsonNode& part : content->children) {
    if (part["text"].is_string()) texts.push_back(part["text"].text());
  }
  return texts;
}

std::vector<std::string> typed_texts_of(const JsonNode* content) {
  std::vector<std::string> texts = texts_of(content);
  // What stands before an interruption has been dealt with, or given up.
  const auto interruption = std::ranges::find_last_if(texts, is_interruption);
  if (!interruption.empty()) texts.erase(texts.begin(), interruption.begin());
  for (std::string& text : texts) text = typed_text(text);
  std::erase(texts, "");
  return texts;
}

void add_to_turn(const Conversation& conversation, const JsonNode& content, std::string_view text, bool is_separate,
                 Splice& splice) {
  const JsonNode& last = content.children.empty() ? content : content.children.back()["text"];
  if (!is_separate && last.is_string()) return splice.extend(last, fmt("\n\n{}", text));
  const std::string opening =
      fmt(R"({{"type":"{}","text":)", conversation.api == Api::responses ? "input_text" : "text");
  const std::string part = fmt("{}{}}}", opening, json_string(text));
  if (content.is_array()) return splice.append(content, part);
  splice.before(content, "[" + opening);
  splice.after(content, fmt("}},{}]", part));
}

void add_to_system(const Conversation& conversation, std::string_view text, bool is_separate, Splice& splice) {
  const JsonNode& body = *conversation.body;
  if (conversation.system != nullptr) {
    // `instructions` can only be a string.
    const bool is_plain = conversation.system == &body["instructions"];
    add_to_turn(conversation, *conversation.system, text, is_separate && !is_plain, splice);
  } else if (conversation.api == Api::chat) {
    splice.before(body["messages"].children.front(), fmt(R"({{"role":"system","content":{}}},)", json_string(text)));
  } else {
    splice.set(body, conversation.api == Api::responses ? "instructions" : "system", json_string(text));
  }
}

}  // namespace memoor::gateway
