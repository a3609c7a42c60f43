#include "tools/audit/input/json_scanner.hpp"

#include <fmt/format.h>

#include <charconv>

#include "lib/platform/try.hpp"
#include "lib/text/strings.hpp"

namespace firn::audit {
namespace {

constexpr std::size_t max_json_depth = 200;

bool is_json_space(char c) { return c == ' ' || c == '\n' || c == '\r' || c == '\t'; }

bool is_json_punctuation(char c) {
  return c == ',' || c == ':' || c == '{' || c == '}' || c == '[' || c == ']';
}

void append_code_point(std::string& out, unsigned code) {
  if (code < 0x80) {
    out += static_cast<char>(code);
    return;
  }
  if (code < 0x800) {
    out += static_cast<char>(0xc0 | code >> 6);
  } else {
    out += static_cast<char>(0xe0 | code >> 12);
    out += static_cast<char>(0x80 | (code >> 6 & 0x3f));
  }
  out += static_cast<char>(0x80 | (code & 0x3f));
}

}  // namespace

Result<JsonToken> JsonScanner::next() {
  for (;;) {
    const std::string_view text = window_.text();
    if (text.empty() && window_.ended()) {
      if (!open_.empty()) return fault("it ends before its brackets close; export it again");
      return JsonToken{};
    }
    const std::size_t size = text.empty() ? 0 : measure(text);
    if (size == 0) {
      if (window_.full()) return fault("a value is over 16 MiB; export fewer fields");
      FIRN_TRY(window_.grow());
      continue;
    }

    const std::string_view piece = text.substr(0, size);
    window_.consume(size);
    if (is_json_space(piece[0]) || piece.starts_with("//") || piece.starts_with("/*")) {
      line_ += count_line_ends(piece);
    } else if (piece[0] == ',' && (expect_ == Expect::comma || open_.empty())) {
      expect_ = open_.ends_with('{') ? Expect::key : Expect::value;
    } else if (piece[0] == ':' && expect_ == Expect::colon) {
      expect_ = Expect::value;
    } else if (piece != "\xef\xbb\xbf") {  // Files that were joined keep their byte-order marks.
      return accept(piece);
    }
  }
}

std::size_t JsonScanner::measure(std::string_view text) const {
  const char* const data = text.data();
  const char first = data[0];
  if (is_json_punctuation(first)) return 1;

  std::size_t size = 1;
  if (first == '"') {
    for (; size < text.size(); size += data[size] == '\\' ? 2 : 1) {
      if (data[size] == '"') return size + 1;
      if (data[size] == '\n') return size;
    }
  } else if (is_json_space(first)) {
    while (size < text.size() && is_json_space(data[size])) ++size;
  } else if (text.starts_with("//")) {
    size = text.find_first_of("\r\n");
  } else if (text.starts_with("/*")) {
    size = std::min(text.find("*/", 2), text.size()) + 2;
  } else {
    while (size < text.size() && !is_json_space(data[size]) && !is_json_punctuation(data[size])) {
      ++size;
    }
  }
  if (size < text.size()) return size;
  return window_.ended() ? text.size() : 0;
}

Result<JsonToken> JsonScanner::accept(std::string_view piece) {
  using Kind = JsonToken::Kind;
  const char first = piece[0];
  if ((first == '{' || first == '[') && expect_ == Expect::value) {
    if (open_.size() == max_json_depth) return fault("it is nested over 200 deep");
    open_ += first;
    expect_ = first == '{' ? Expect::key : Expect::value;
    return JsonToken{first == '{' ? Kind::begin_object : Kind::begin_array};
  }
  const bool may_end_object = expect_ == Expect::key || expect_ == Expect::comma;
  if ((first == '}' && open_.ends_with('{') && may_end_object) ||
      (first == ']' && open_.ends_with('['))) {
    open_.pop_back();
    finish_value();
    return JsonToken{first == '}' ? Kind::end_object : Kind::end_array};
  }
  if (is_json_punctuation(first) || expect_ == Expect::colon || expect_ == Expect::comma) {
    return fault(
        fmt::format("{} is out of place; is something before it cut short?", quote(piece)));
  }

  if (first == '"') {
    if (piece.size() < 2 || piece.back() != '"') return fault("a string has no closing mark");
    piece = piece.substr(1, piece.size() - 2);
  }
  if (expect_ == Expect::key) {
    expect_ = Expect::colon;
    return JsonToken{Kind::key, piece};
  }
  finish_value();
  return JsonToken{Kind::scalar, piece};
}

Error JsonScanner::fault(std::string_view what) const {
  return invalid(fmt::format("line {}: bad JSON: {}", line_, what));
}

std::string unescape_json(std::string_view text) {
  std::string out;
  for (std::size_t at = 0; at < text.size(); ++at) {
    if (text[at] != '\\' || at + 1 == text.size()) {
      out += text[at];
      continue;
    }
    const std::string_view digits = text.substr(++at + 1, 4);
    const char* const begin = digits.data();
    const char* const end = begin + digits.size();
    unsigned code = 0;
    if (text[at] == 'u' && digits.size() == 4 && std::from_chars(begin, end, code, 16).ptr == end) {
      append_code_point(out, code);
      at += 4;
    } else {
      if (is_letter(text[at])) out += '\\';
      out += text[at];
    }
  }
  return out;
}

}  // namespace firn::audit
