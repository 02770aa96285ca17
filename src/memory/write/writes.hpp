#pragma once

#include "memory/write/pipeline.hpp"
#include "memory/write/repeats.hpp"

namespace memoor {

/// Takes transactions from every front end. Any thread but the writer's may call it.
class Writes {
 public:
  Writes(VaultReader& reader, search::Engine& engine, Writer& writer, const Pipeline& pipeline, RepeatOptions options)
      : reader_(reader), engine_(engine), writer_(writer), pipeline_(pipeline), options_(options) {}

  /// Returns once the commit is on the disk and has been read back. `label` names the attempt in the audit log if it
  /// is refused; by default that is taken from the submission.
  Result<Receipts> submit(const access::Client& caller, const Result<Submission>& submission,
                          AuditLabel label = {}) const;

 private:
  VaultReader& reader_;
  search::Engine& engine_;
  Writer& writer_;
  const Pipeline& pipeline_;
  RepeatOptions options_;
};

}  // namespace memoor
