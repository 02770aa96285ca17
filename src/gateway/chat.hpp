#pragma once

#include "gateway/options.hpp"
#include "gateway/replay.hpp"
#include "gateway/sources.hpp"
#include "http/message.hpp"
#include "server/service.hpp"

namespace memoor::gateway {

/// Counting tokens sees what the chat would, and changes nothing.
enum class Purpose { answer, count };

/// Memory's part in one chat request. Whatever fails in it, the chat goes on.
class Chat {
 public:
  struct Setting {
    const Service& service;
    ReplayStore& store;
    /// Whether the user has turned the search model off, so that its absence is no fault.
    bool is_keyword_only = false;
  };

  /// Carries out the user's command, if there is one, and works out what to add. `body` must outlive it.
  Chat(const Setting& setting, Party party, Placement placement, Api api, Purpose purpose, const JsonNode& body);

  void add_blocks(Splice& splice) const;

  /// The `X-Memoor-*` headers of the reply.
  http::Headers report() const;

  /// Whether the model's earlier reasoning was signed over text that has since been taken out.
  bool breaks_reasoning() const { return given_.is_rebuilt && conversation_.has_signed_reasoning; }

  /// Call it when the Responses API has accepted the request, since the next may name that response for its history.
  void note_response(const std::string& id) const;

 private:
  std::string key_of_kept(const std::string& id) const;
  void prepare(Placement placement, Purpose purpose);
  Block answer_question(Purpose purpose, Changes changes);

  /// The value, or else an empty one, with the chat marked as degraded.
  template <class T>
  T or_degrade(Result<T> result, std::string_view step);

  const Setting& setting_;
  Party party_;
  std::string seed_;
  Conversation conversation_;
  Given given_;
  bool is_off_ = false;
  bool is_degraded_ = false;
  std::string revision_;
  std::string capture_;
};

}  // namespace memoor::gateway
