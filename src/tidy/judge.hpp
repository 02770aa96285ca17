#pragma once

#include <deque>
#include <thread>

#include "memory/write/writes.hpp"
#include "tidy/options.hpp"
#include "tidy/tidy_store.hpp"

namespace memoor::tidy {

/// Two records on one subject.
struct CandidatePair {
  vault::Key older = 0, newer = 0;

  bool operator==(const CandidatePair&) const = default;
};

/// Lists up to `limit` pairs, those of the newest records first. It is called every few seconds, with no snapshot held,
/// so it must be cheap while nothing changes. It may list pairs that are judged, retired or private.
using PairSource = std::function<Result<std::vector<CandidatePair>>(size_t limit)>;

/// The pairs that the engine has linked.
PairSource linked_pairs(search::Engine& engine);

/// Asks the chat model whether newer records replace older ones, and proposes each replacement to the owner. It retires
/// nothing itself. For one thread.
class Judge {
 public:
  /// `ask_model`, with its options.
  using Ask = std::function<Result<std::string>(std::string_view prompt, const Json& data, const std::stop_token&)>;

  Judge(VaultReader& reader, const Writes& writes, const access::Registry& registry, TidyStore& store,
        const ChatOptions& options, PairSource source, Ask ask);

  /// Starts the thread that calls `step`, unless there is no chat model or judging is off.
  std::jthread start();

  /// Makes at most one call to the model. It makes none until the source has listed the same pairs twice running, so
  /// that a burst of writes is judged together, nor during the pause after a failure or beyond the hourly limit.
  Result<> step(const std::stop_token& stop = {});

 private:
  /// A pair, as it was when the model was asked.
  struct Case {
    Memory older, newer;
    Digest mark = 0;
  };

  Result<std::vector<Case>> next_batch();
  Result<> judge(const std::vector<Case>& batch, const std::stop_token& stop);
  Result<> propose(const Case& replaced);

  VaultReader& reader_;
  const Writes& writes_;
  const access::Registry& registry_;
  TidyStore& store_;
  bool is_enabled_;
  std::string model_;
  /// It sees what the model may be sent.
  access::Client proposer_;
  PairSource source_;
  Ask ask_;

  /// The source's last list, and whether it has nothing left to ask about.
  std::vector<CandidatePair> listed_;
  bool is_finished_ = false;
  /// The times of the last hour's calls.
  std::deque<Instant> calls_;
  /// The pairs of the calls that failed. They go last, so that a text which the model refuses holds up no other.
  std::set<Digest> deferred_;
  std::chrono::seconds pause_{0};
  Instant paused_until_;
};

}  // namespace memoor::tidy
