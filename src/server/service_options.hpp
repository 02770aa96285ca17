#pragma once

#include "access/lifetimes.hpp"
#include "embedding/embedder.hpp"
#include "memory/review/notifier.hpp"
#include "memory/write/maintenance.hpp"
#include "memory/write/repeats.hpp"
#include "support/home.hpp"
#include "sync/sync_options.hpp"
#include "tidy/options.hpp"

namespace memoor {

/// The settings of the service's parts. src/cli fills them in from flags, variables and config.toml.
struct ServiceOptions {
  Home home;
  Path vault;
  embedding::Options embedding;
  /// The cross-encoder's hub name or folder. Empty means none.
  std::string rerank;
  /// Of a PostgreSQL database. Empty means the embedded index.
  std::string index_url;
  /// The most private records that the database is sent.
  Privacy index_privacy = Privacy::internal;
  std::optional<double> min_score;
  RepeatOptions repeats;
  HandEditOptions hand_edits;
  Retention retention;
  access::Lifetimes lifetimes;
  NotifyOptions notify;
  SyncOptions sync;
  ForgeOptions forge;
  ChatOptions chat;
  TidyOptions tidy;
};

}  // namespace memoor
