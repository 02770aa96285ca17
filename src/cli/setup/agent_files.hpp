#pragma once

// Finds the AI clients on this machine, and what they already know.

#include "cli/connect/launch.hpp"

namespace memoor::cli {

/// The apps that `connect --write` can set up, and that have a folder or a program here.
std::vector<const App*> installed_apps(const Context& context);

struct AgentFolder {
  const App* app = nullptr;
  Path folder;
};

struct AgentFiles {
  /// The user's own, and those of this checkout and of the projects that the agents have worked in.
  std::vector<Path> instructions;
  /// The folders to follow, and the notes that are in them now.
  std::vector<AgentFolder> memories;
  std::vector<Path> memory_notes;
  std::vector<AgentFolder> transcripts;
};

AgentFiles find_agent_files();

}  // namespace memoor::cli
