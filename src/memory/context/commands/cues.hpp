#pragma once

// The ways in which people word a command, in English and Chinese. It reads `OwnWords::masked`.

#include <optional>
#include <string_view>

namespace memoor {

/// The words of a command, found in one clause.
struct Cue {
  /// An `order` is meant to last, like `from now on`. `hide` keeps a memory from other AIs.
  enum class Verb { remember, order, forget, hide };
  /// A `plain` cue has no other use. A `loose` one, like `keep in mind`, is also said about the task at hand. An
  /// `aside`, like `FYI`, asks for nothing. A `vague` one is any other clause about the AI's memory.
  enum class Force { plain, loose, aside, vague };
  /// Where the fact is. It `follows` the cue, `precedes` it, or lies `within` its words, starting in the same clause.
  /// It is `elsewhere` if the cue only points to it, and in the `answer` if it points to what the assistant said.
  enum class Place { follows, precedes, within, elsewhere, answer };

  Verb verb = Verb::remember;
  Force force = Force::plain;
  Place place = Place::follows;
  /// The part of the clause that belongs to the fact.
  std::string_view fact;
};

/// `is_question` says that the clause has the form of one, which only a polite request may have.
std::optional<Cue> find_cue(std::string_view clause, bool is_question);

}  // namespace memoor
