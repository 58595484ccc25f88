#pragma once

#include <string>

#include "cli/command_line.h"
#include "match/settings.h"

// The flags that matches and tournaments share.
namespace tokin::cli {

// The flags that limit a move: --byoyomi and the rest, or the same after --first- or --second-.
class LimitFlags {
 public:
  explicit LimitFlags(CommandLine& line, const std::string& side = "");
  LimitFlags(const LimitFlags&) = delete;

  // For an engine with these as its own flags. They replace the common limit. But its --time alone keeps the common
  // byoyomi or increment, and its byoyomi or increment alone keeps the common --time.
  match::TimeControl limit_beside(const LimitFlags& common) const;

 private:
  bool given(const char* flag) const { return line_.given(prefix_ + flag); }
  bool any_given() const;
  match::TimeControl over(const match::TimeControl& common) const;

  const CommandLine& line_;
  std::string prefix_;
  int byoyomi_ = 0;
  int time_ = 0;
  int increment_ = 0;
  int nodes_ = 0;
  bool bare_go_ = false;
};

// The folder, the openings, the rules and the like. The settings have them once the line is parsed.
void add_game_flags(CommandLine& line, match::Settings& settings, const std::string& games_help);

// Adds where the report is, and prints the result.
void print_with_report(const CommandLine& line, const match::Settings& settings, Json result, std::string_view text);

}  // namespace tokin::cli
