#include "tools/cli/output.hpp"

#include <poll.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdio>

#include "lib/platform/system.hpp"

namespace firn::cli {
namespace {

constexpr std::string_view reader_gone = "the reader of the output has gone";

std::size_t display_width(std::string_view text) {
  return std::count_if(text.begin(), text.end(), [](char c) { return (c & 0xc0) != 0x80; });
}

}  // namespace

Result<void> print(std::string_view text) { return write_all(STDOUT_FILENO, text); }

Result<void> write_all(int descriptor, std::string_view text) {
  while (!text.empty()) {
    const ssize_t written = ::write(descriptor, text.data(), text.size());
    if (written >= 0) {
      text.remove_prefix(written);
    } else if (errno == EAGAIN) {
      pollfd output{descriptor, POLLOUT};
      ::poll(&output, 1, -1);
    } else if (errno == EPIPE) {
      return Error(ErrorCode::closed, std::string(reader_gone));
    } else if (errno != EINTR) {
      return Error(ErrorCode::internal, "cannot write the output: " + describe_errno(errno));
    }
  }
  return {};
}

bool is_broken_pipe(const Error& error) { return error.message() == reader_gone; }

void print_error(const Error& error) {
  const std::string code(to_string(error.code()));
  std::fprintf(stderr, "firn: %s: %s\n", code.c_str(), error.message().c_str());
}

std::string format_table(const std::vector<std::vector<std::string>>& rows) {
  std::vector<std::size_t> widths;
  for (const auto& row : rows) {
    widths.resize(std::max(widths.size(), row.size()));
    for (std::size_t i = 0; i < row.size(); ++i)
      widths[i] = std::max(widths[i], display_width(row[i]));
  }
  std::string table;
  for (const auto& row : rows) {
    std::string line;
    for (std::size_t i = 0; i < row.size(); ++i) {
      line.append(row[i]).append(widths[i] - display_width(row[i]) + 2, ' ');
    }
    table.append(line, 0, line.find_last_not_of(' ') + 1) += '\n';
  }
  return table;
}

}  // namespace firn::cli
