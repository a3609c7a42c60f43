#pragma once

#include <cstddef>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <thread>

#include <firn/result.hpp>

#include "lib/platform/clock.hpp"

namespace firn {

std::string machine_host_name();

/// Empty when unset.
std::string environment_variable(const char* name);

/// $HOME, else the user's entry in the password database; empty if neither has it.
std::string home_directory();

/// The real-time clock, to the second; empty if the machine has none. A hypervisor keeps it going.
std::optional<WallTime> read_hardware_clock();

/// What errno means, in words.
std::string describe_errno(int number);

/// A whole text file as UTF-8 without a byte-order mark. One over `max_size` bytes is refused.
Result<std::string> read_text_file(const std::string& path, std::size_t max_size);

/// Fails unless something is at the path of a secret. The error shows only the part of the path
/// that exists, since the rest may be the secret itself, given in the file's place.
Result<void> check_secret_path(const std::string& path);

/// The secret in a file, without the white space that editors put round it. Empty is refused.
Result<std::string> read_secret_file(const std::string& path);

/// Starts a thread with every signal blocked, so that the program's handlers never run on it and a
/// write to a dead socket cannot end the process.
std::thread start_thread(const char* name, std::function<void()> body);

}  // namespace firn
