#pragma once

#include "record/record.hpp"

namespace memoor {

struct ChatOptions {
  /// Empty means that there is no chat model.
  std::string url;
  std::string key, model;
  /// The highest privacy level that the model is sent.
  Privacy privacy = Privacy::internal;
  /// Whether the model also proposes memories from finished gateway conversations.
  bool sort_conversations = false;
  /// Whether the model is asked if a new record replaces an older one.
  bool judge_changes = true;
};

struct TidyOptions {
  /// Unset means only on request.
  std::optional<std::chrono::seconds> every = std::chrono::days(7);
  /// When a proposal has waited too long, and when a fact has gone too long without being confirmed.
  std::chrono::seconds pending_after = std::chrono::days(14);
  std::chrono::seconds unconfirmed_after = std::chrono::days(365);
};

}  // namespace memoor
