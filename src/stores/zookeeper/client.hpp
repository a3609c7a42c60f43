#pragma once

#include <initializer_list>
#include <memory>
#include <set>
#include <string>
#include <vector>

#include "stores/net/hosts.hpp"
#include "stores/zookeeper/session.hpp"

namespace firn::zookeeper {

/// Where firn's records lie, under the root.
inline constexpr std::string_view records_directory = "/firn";

/// Blocking calls with deadlines, on a session that is replaced when it is over. Paths lie under
/// the URL's root. A reply's code is ZOK, or one of those that the method names.
class Client {
 public:
  struct Child {
    std::string name;
    Reply reply;  ///< ZNOAUTH if its data is not for this user.
  };

  Client(NetworkConfig config, std::chrono::milliseconds session_timeout);

  /// ZNONODE, ZNOAUTH
  Result<Reply> get(std::string_view path, Deadline deadline);
  /// None if the node is missing.
  Result<std::vector<std::string>> child_names(std::string_view path, Deadline deadline);
  /// The same, with their data.
  Result<std::vector<Child>> children(std::string_view path, Deadline deadline);
  /// ZNODEEXISTS. Makes missing parents; the reply's text is the new node's path.
  Result<Reply> create(std::string_view path, std::string_view data, int mode, Deadline deadline);
  /// ZNONODE, ZBADVERSION
  Result<Reply> set(std::string_view path, std::string_view data, int version, Deadline deadline);
  /// ZNONODE, ZBADVERSION
  Result<Reply> remove(std::string_view path, int version, Deadline deadline);

  bool is_live_session(std::int64_t id) const { return session_ && id == session_id_; }
  /// The nodes of a session that was given up stay until the server expires it.
  bool is_own_session(std::int64_t id) const { return session_ids_.contains(id); }
  Error failure(int code, std::string_view path) const;

 private:
  Result<void> connect(Deadline deadline);
  Result<void> start_session(Deadline deadline);
  template <typename Send>
  Result<Reply> read(std::string_view path, Deadline deadline, std::initializer_list<int> expected,
                     Send send);
  Result<Reply> await(Pending pending, std::string_view path, Deadline deadline,
                      std::initializer_list<int> expected) const;
  Result<void> create_parents(std::string_view path, Deadline deadline);
  std::string full(std::string_view path) const;
  Error blame(const Error& error) const;

  NetworkConfig config_;
  std::chrono::milliseconds session_timeout_;
  std::string root_;
  Hosts hosts_;
  std::unique_ptr<Session> session_;
  std::int64_t session_id_ = 0;
  std::set<std::int64_t> session_ids_;
};

}  // namespace firn::zookeeper
