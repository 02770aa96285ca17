#pragma once

#include "memory/read/recaller.hpp"
#include "memory/write/writes.hpp"
#include "tidy/transcript_queue.hpp"
#include "tidy/vault_scan.hpp"

namespace memoor::tidy {

/// Fails if the settings are incomplete, or would send `no-upload` records to another machine.
Result<> check_options(const ChatOptions& options);

struct Drafts {
  /// The ids of the new proposals.
  std::vector<std::string> proposals;
  /// Why some drafts were not made.
  std::vector<Message> notes;
};

/// Asks the chat model for drafts, and submits each as a proposal that is marked `inferred`. Any thread may call it.
class Drafter {
 public:
  Drafter(VaultReader& reader, const Recaller& recaller, const Writes& writes, access::Registry& registry,
          TidyStore& store, TranscriptQueue& queue, ChatOptions options)
      : reader_(reader),
        recaller_(recaller),
        writes_(writes),
        registry_(registry),
        store_(store),
        queue_(queue),
        options_(std::move(options)) {}

  /// Calls `draft_from_transcripts`, and then drafts notes for some `fragments` findings, if there is a chat model.
  Drafts draft(std::chrono::seconds idle, const std::stop_token& stop);

  /// One call's time limit and results.
  struct Round {
    std::stop_token stop;
    /// After this time, the model is asked nothing more.
    std::chrono::steady_clock::time_point deadline = std::chrono::steady_clock::now() + std::chrono::seconds(25);
    Drafts drafts;
  };
  /// Proposes memories from the conversations that have been idle this long.
  Result<> draft_from_transcripts(std::chrono::seconds idle, Round& round);

 private:
  Result<> draft_from(const Transcript& transcript, Round& round);
  Result<> draft_notes(Round& round);
  /// These two give the id of the new proposal, or an empty text.
  Result<std::string> draft_note(const Detection& fragments, const std::stop_token& stop);
  Result<std::string> propose(const access::Client& proposer, Json transaction);

  VaultReader& reader_;
  const Recaller& recaller_;
  const Writes& writes_;
  access::Registry& registry_;
  TidyStore& store_;
  TranscriptQueue& queue_;
  ChatOptions options_;
  /// Lets only one `draft` run at a time.
  Mutex draft_mutex_;
};

}  // namespace memoor::tidy
