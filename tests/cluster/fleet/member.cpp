#include "cluster/fleet/member.hpp"

#include <csignal>
#include <filesystem>

#include "lib/platform/random.hpp"

namespace firn::test {

std::string beside_this_test(const std::string& name) {
  return std::filesystem::read_symlink("/proc/self/exe").replace_filename(name);
}

FleetMember::FleetMember(int number, const std::string& firn_command, Environment settings)
    : number_(number), firn_command_(firn_command) {
  // Clocks differ, so the next holder of a number often lives in ticks that the last one has used.
  clock_.set_offset(std::chrono::milliseconds(static_cast<int>(system_random() % 801) - 400));
  settings.merge(clock_.environment());
  settings.erase("FAKETIME_NO_CACHE");  // The offset never changes.
  settings["FIRN_HOST_NAME"] = "process" + std::to_string(number);

  Arguments taker = {beside_this_test("chaos_taker"), directory_ / "reports"};
  if (firn_command.empty()) {
    taker_.emplace(taker, settings);
    return;
  }
  const std::string address = "unix:" + directory_ / "socket";
  node_.emplace(Arguments{firn_command, "serve", "--threads", "1", "--listen", address}, settings);
  taker.push_back(address);
  taker_.emplace(taker);
}

void FleetMember::report_to(Checker& checker) {
  bytes_read_ = checker.keep_file(directory_ / "reports", number_, bytes_read_);
}

int FleetMember::end(int signal) {
  process().signal(signal);
  const int status = process().wait().status;
  if (node_) {
    taker_->signal(SIGTERM);
    taker_->wait();
  }
  return status;
}

std::string FleetMember::log() const { return (node_ ? node_->err() : "") + taker_->err(); }

}  // namespace firn::test
