// Both scripts are the same tables, made from the commands' descriptions, and a few fixed lines.
#include <fmt/core.h>

#include <algorithm>

#include "lib/text/strings.hpp"
#include "tools/cli/commands.hpp"
#include "tools/cli/parser.hpp"

namespace firn::cli {
namespace {

// _firn_offers sets `offers` to NAME:HELP entries, or sets `files`. Its arguments are the words
// between the program's name and the cursor, then the word being typed.
constexpr std::string_view completion_logic = R"sh(
_firn_offers() {
  local at=firn flag='' word entry
  local -a commands flags
  _firn_describe "$at"
  while (($# > 1)); do
    word=$1
    shift
    if [[ $word == = ]]; then
      continue
    elif [[ -n $flag ]]; then
      flag=''
    elif [[ $word == -* ]]; then
      _firn_values "$at $word" && flag=$word
    else
      for entry in "${commands[@]}"; do
        [[ $word == "${entry%%:*}" ]] || continue
        at="$at $word"
        _firn_describe "$at"
        break
      done
    fi
  done

  offers=() files=''
  if [[ -n $flag ]]; then
    _firn_values "$at $flag"
  elif [[ $1 == -* ]]; then
    offers=("${flags[@]}" '--config:The TOML file of settings' '--help:Show the help')
  else
    offers=("${commands[@]}")
    _firn_values "$at"
  fi
}
)sh";

constexpr std::string_view bash_ending = R"sh(
_firn() {
  local word=${COMP_WORDS[COMP_CWORD]} files offer
  local -a offers
  [[ $word == = ]] && word=''
  _firn_offers "${COMP_WORDS[@]:1:COMP_CWORD-1}" "$word"
  COMPREPLY=()
  if [[ -n $files ]]; then
    compopt -o filenames 2>/dev/null
    mapfile -t COMPREPLY < <(compgen -f -- "$word")
  fi
  for offer in "${offers[@]%%:*}"; do
    if [[ $offer == "$word"* ]]; then COMPREPLY+=("$offer"); fi
  done
}

complete -F _firn firn
)sh";

constexpr std::string_view zsh_ending = R"sh(
_firn() {
  local files
  local -a offers typed=("${(@)words[2,CURRENT]}")
  if compset -P 1 '--*='; then typed[-1]=("${words[CURRENT]%%=*}" "$PREFIX"); fi
  _firn_offers "${typed[@]}"
  if [[ -n $files ]]; then _files; else _describe firn offers; fi
}

if [[ ${funcstack[1]} == _firn ]]; then _firn "$@"; else compdef _firn firn; fi
)sh";

std::string shell_word(std::string_view text) {
  std::string word = "'";
  for (const char c : text) word += c == '\'' ? std::string("'\\''") : std::string(1, c);
  return word + '\'';
}

std::string offer_of(std::string_view name, std::string_view help) {
  return "\n      " + shell_word(fmt::format("{}:{}", name, help));
}

// What may follow, as a branch of _firn_values. Lower-case words in a name are literal.
std::string values_branch(const std::string& pattern, std::string_view value_name,
                          std::vector<std::string> choices = {}) {
  for (const std::string_view word : split(value_name, '|')) {
    if (word == "LAYOUT") {
      for (const Layout& layout : Layout::named()) choices.push_back(layout.name());
    } else if (word == to_lower(word)) {
      choices.emplace_back(word);
    }
  }
  std::string action = value_name == "FILE" || value_name == "DIR" ? "files=yes" : "";
  if (!choices.empty()) {
    action = "offers+=(";
    for (const std::string& choice : choices) action += ' ' + shell_word(choice);
    action += " )";
  }
  return fmt::format("    {}) {} ;;\n", pattern, action);
}

struct CompletionTables {
  std::string describe;
  std::string values;

  void add(const Command& command, const std::string& path) {
    std::string commands;
    for (const Command& inner : command.subcommands)
      commands += offer_of(inner.name, inner.summary);

    std::string flags;
    for (const Flag& flag : command.flags) {
      for (const std::string_view name : split(flag.names, ',')) {
        flags += offer_of(name, flag.help);
        if (flag.value_name.empty()) continue;
        values += values_branch(shell_word(fmt::format("{} {}", path, name)), flag.value_name,
                                flag.choices);
      }
    }
    for (const Setting& setting : all_settings()) {
      const bool listed = std::ranges::count(command.settings, setting.group) > 0;
      if (listed) flags += offer_of(flag_of(setting), setting.help);
    }
    if (command.operands.most > 0) values += values_branch(shell_word(path), command.operands.name);

    describe +=
        fmt::format("    {}) commands=({}) flags=({}) ;;\n", shell_word(path), commands, flags);
    for (const Command& inner : command.subcommands) add(inner, path + ' ' + inner.name);
  }
};

std::string completion_tables() {
  CompletionTables tables;
  tables.add({.flags = {{"--version", "", "Show the version"}}, .subcommands = all_commands()},
             "firn");
  tables.values += values_branch("*' --config'", "FILE");
  for (const Setting& setting : all_settings()) {
    if (setting.value_name.empty()) continue;
    tables.values += values_branch('*' + shell_word(' ' + flag_of(setting)), setting.value_name);
  }
  return fmt::format(
      "_firn_describe() {{\n  case $1 in\n{}  esac\n}}\n\n"
      "_firn_values() {{\n  case $1 in\n{}    *) return 1 ;;\n  esac\n}}\n",
      tables.describe, tables.values);
}

Result<Exit> run_completion(const Invocation& invocation) {
  const std::string& shell = invocation.operands[0];
  if (shell != "bash" && shell != "zsh") {
    return invalid("there is no completion for " + quote(shell) + ": choose bash or zsh");
  }
  const bool zsh = shell == "zsh";
  return print_and_finish(
      fmt::format("{}\n\n{}{}{}", zsh ? "#compdef firn" : "# shellcheck shell=bash",
                  completion_tables(), completion_logic, zsh ? zsh_ending : bash_ending));
}

}  // namespace

Command completion_command() {
  return {.name = "completion",
          .summary = "Print the completion script for a shell",
          .examples = {"source <(firn completion bash)", "firn completion zsh > ~/.zfunc/_firn"},
          .operands = {"bash|zsh", "The shell", 1, 1},
          .run = run_completion};
}

}  // namespace firn::cli
