#pragma once

// What ChatGPT writes to its memory when the user has it forget something, in English and Chinese.

#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace memoor::importers {

struct BioMessage {
  /// What it saves. May be empty.
  std::string memory;
  /// Its sentences such as `Forget that the user lives in Hull.`
  std::vector<std::string> forget_requests;
};

BioMessage split_bio_message(std::string_view text);

/// The positions of the memories that a request is about: those that have nearly all of its words, or else the closest.
std::vector<size_t> forgotten_by(std::string_view request, std::span<const std::string_view> memories);

}  // namespace memoor::importers
