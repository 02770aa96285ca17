#pragma once

#include "memory/context/profile.hpp"
#include "memory/read/reads.hpp"
#include "memory/read/recaller.hpp"

namespace memoor {

struct ContextRequest {
  /// Empty means the caller's default.
  std::string scope, user_id;
  /// Without a query, the records of the scope or the domains are packed.
  std::string query;
  std::vector<std::string> domains;
  /// The privacy ceiling. The caller's own ceiling still applies.
  Privacy privacy = Privacy::internal;
  /// For the whole text.
  size_t max_tokens = 2'000;
  /// Adds instructions for writing a transaction, for a chat with no tools.
  bool instructions = false;
  /// Whether `query` is a message that the user is about to send. The pack then has only the notes that bear on it.
  bool is_message = false;
  Escaping escaping = Escaping::fence;
};

struct ContextPack {
  std::string revision;
  std::string scope;
  /// The whole text for the model.
  std::string text;
  /// The memories in the text, in the same order.
  std::vector<Memory> memories;
  /// Their lines, with hashes, for a chat that goes on from this pack.
  std::vector<NoteLine> lines;
  /// How many more were considered and did not fit.
  size_t omitted = 0;
  std::vector<std::string> scope_hints;
};

/// Chooses notes for a model, and fits them into one text. Any thread may call it.
class ContextPacker {
 public:
  ContextPacker(VaultReader& reader, const Reads& reads, const Recaller& recaller, const Profile& profile)
      : reader_(reader), reads_(reads), recaller_(recaller), profile_(profile) {}

  Result<ContextPack> pack(const access::Client& caller, const ContextRequest& request) const;

 private:
  VaultReader& reader_;
  const Reads& reads_;
  const Recaller& recaller_;
  const Profile& profile_;
};

}  // namespace memoor
