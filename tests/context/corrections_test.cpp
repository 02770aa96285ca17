#include "memory/context/commands/corrections.hpp"

#include "helpers/testing.hpp"

namespace memoor {
namespace {

/// The statement that would be proposed, or empty.
std::string proposed_for(std::string_view typed) {
  TurnCommands read = read_commands(typed);
  const auto unasked = take_unasked(read, typed);
  EXPECT_FALSE(std::ranges::contains(unasked, true, &ChatCommand::is_sure));
  return unasked.empty() ? "" : unasked.front().statement;
}

TEST(Corrections, WhatShouldLastIsProposedInTheUsersWords) {
  for (const auto& [typed, statement] : std::vector<std::pair<std::string, std::string>>{
           {"no, always use pnpm", "always use pnpm"},
           {"No. We use Vitest, not Jest. Redo it.", "We use Vitest, not Jest"},
           {"stop adding comments to every function", "stop adding comments to every function"},
           {"I told you already, tabs not spaces", "tabs not spaces"},
           {"next time ask before deleting files", "next time ask before deleting files"},
           {"每次改完都要跑一下测试", "每次改完都要跑一下测试"},
           {"this repo uses tabs", "this repo uses tabs"},
           {"不对，我们用 uv，不用 pip", "我们用 uv，不用 pip"},
           {"日志一律用英文", "日志一律用英文"}}) {
    EXPECT_EQ(proposed_for(typed), statement);
  }
}

TEST(Corrections, TasksQuestionsAndComplaintsAreNot) {
  for (const char* typed :
       {"no, use the other file", "no, never mind", "it always fails on CI", "why do we always use pnpm?",
        "find all TODOs in this repo", "no", "always getting a 502 after deploy", "登录以后都要跳转到首页",
        "不对，这里先别改", "每次都报这个错", "fix `always use x`"}) {
    EXPECT_EQ(proposed_for(typed), "") << typed;
  }
}

TEST(Corrections, ARequestToRememberStaysACommand) {
  TurnCommands read = read_commands("Remember to always use pnpm");
  EXPECT_THAT(take_unasked(read, "Remember to always use pnpm"), testing::IsEmpty());
  EXPECT_EQ(read.commands.size(), 1U);
}

}  // namespace
}  // namespace memoor
