#pragma once

// Which older records a new one may outdate. A small model cannot prove that a fact has changed, but it can find the
// record that the change is about. A chat model that is given both can then tell.

#include "search/index/text_store.hpp"
#include "search/rank/signals.hpp"

namespace memoor::search {

/// The scopes whose records a record of this scope may outdate.
std::set<std::string> linked_scopes(const std::string& scope);

struct FoundLinks {
  std::vector<LinkToText> links;
  /// The nearest passages that are newer than this one. Their own links may have been made without it.
  std::vector<PassageId> newer;
};

/// `signals` are those of a search for the passage's text. Only candidates of at least `min_privacy` are linked.
Result<FoundLinks> find_links(const Signals& signals, const Models& models, TextStore& texts,
                              const PassageInfo& passage, std::string_view text, Privacy min_privacy);

/// Nothing unless both passages are still there, in scopes that are linked, and in that order.
std::optional<Link> resolve(const PassageTable& table, const PassageLink& stored);

}  // namespace memoor::search
