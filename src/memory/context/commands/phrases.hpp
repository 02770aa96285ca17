#pragma once

// What the wording around a command says about it. All functions read `OwnWords::masked`.

#include <string_view>

namespace memoor {

/// Whether the text has a word of remembering or forgetting, other than to ask what the AI knows.
bool mentions_memory(std::string_view text);
/// Whether a clause about the AI's memory may ask for something, and is no complaint or remark.
bool may_be_request(std::string_view clause);
/// Whether it asks anywhere to keep something from other AIs.
bool asks_to_hide(std::string_view text);
/// Whether it limits itself to this chat or task, starts a game, or takes the request back.
bool is_for_this_chat(std::string_view text);
/// Whether it points to the work at hand, or reads like a program's prompt.
bool is_about_present_work(std::string_view text);
/// Whether it treats the words before it as a text to translate, correct or explain.
bool is_about_wording(std::string_view text);

/// Whether the fact speaks of the user, their people or their things.
bool is_personal(std::string_view fact);
/// Whether it names a thing and says nothing about it, like `my coffee`.
bool is_only_a_name(std::string_view fact);
/// Whether the words can only be a reply to the assistant, like `aye`, `not really` or `还行`.
bool is_reply(std::string_view words);
/// Whether it has so few words that it may be a reply and not a fact.
bool is_brief(std::string_view fact);
/// Whether it opens a condition that the next clause completes, like `when I ask for a recipe`.
bool is_condition(std::string_view words);
/// Whether it says what has to be so, as one does about a piece of work.
bool is_requirement(std::string_view fact);
/// Whether it starts with a pronoun, or with no subject, and so needs the sentence before it.
bool starts_with_pronoun(std::string_view fact);
/// Whether it says how things are always to be done.
bool is_standing_order(std::string_view fact);
/// Whether it tells the AI to do something, lasting or not.
bool is_instruction(std::string_view fact);
/// Whether it is about the language, tone or form of answers, and not about a project.
bool is_about_answers(std::string_view fact);

}  // namespace memoor
