// docs/restoring.md, and a store of each kind to follow it on.
#pragma once

#include <map>
#include <memory>
#include <string>

#include "servers/servers.hpp"
#include "support/manual.hpp"

namespace firn::test {

/// A store, the variables that the page asks for, and the steps that it gives only in words.
struct Site {
  virtual ~Site() = default;
  virtual void before_restoring() {}
  virtual void after_restoring() {}
  virtual void after_letting_in() {}

  TempDir directory;
  std::string nodes_url;
  Environment variables = {{"BACKUP", directory / "backup"}, {"HOME", directory.path()}};
};

struct SqliteSite : Site {
  SqliteSite() {
    variables["STORE_FILE"] = directory / "firn.db";
    nodes_url = "sqlite:" + directory / "firn.db";
    variables["RESTORED"] = nodes_url + ".restored";
  }
  void after_letting_in() override { variables["RESTORED"] = nodes_url; }
};

struct PostgresSite : Site {
  PostgresSite() {
    server.sql("CREATE ROLE boss SUPERUSER LOGIN PASSWORD 'pw'");
    const std::string port = std::to_string(server.port());
    nodes_url = server.url();
    variables.insert({{"PGHOST", "127.0.0.1"},
                      {"PGPORT", port},
                      {"PGDATABASE", "firn"},
                      {"PGUSER", "boss"},
                      {"PGPASSWORD", "pw"},
                      {"RESTORED", "postgresql://boss:pw@127.0.0.1:" + port + "/firn"}});
  }
  PostgresServer server;
};

struct MariaDbSite : Site {
  MariaDbSite() {
    server.sql("CREATE USER boss IDENTIFIED BY 'pw'; GRANT ALL ON *.* TO boss");
    const std::string port = std::to_string(server.port());
    nodes_url = server.url();
    write_file(directory / ".my.cnf", "[client]\nprotocol=tcp\nhost=127.0.0.1\nport=" + port +
                                          "\nuser=boss\npassword=pw\n");
    variables.insert(
        {{"DATABASE", "firn"}, {"RESTORED", "mysql://boss:pw@127.0.0.1:" + port + "/firn"}});
  }
  MariaDbServer server;
};

/// A proxy stands for the firewall.
template <typename Base>
struct FirewalledSite : Site {
  struct WithFiles : Base {
    using Base::data_directory;
  };

  FirewalledSite() {
    nodes_url = server.url_via({firewall.port()});
    variables.insert({{"DATA_DIR", server.data_directory()}, {"RESTORED", server.url()}});
  }
  void before_restoring() override {
    firewall.set_mode(Proxy::Mode::cut);
    server.kill();
  }
  void after_restoring() override { server.start(); }
  void after_letting_in() override { firewall.set_mode(Proxy::Mode::pass); }

  WithFiles server;
  Proxy firewall{server.port()};
};

struct EtcdSite : FirewalledSite<EtcdServer> {
  EtcdSite() {
    const std::string members = server.etcdctl({"member", "list"});
    const std::size_t at = members.find("http://");
    const std::string peer = members.substr(at, members.find(',', at) - at);
    variables.insert({{"ETCDCTL_ENDPOINTS", "http://127.0.0.1:" + std::to_string(server.port())},
                      {"MEMBER", "member0"},
                      {"PEER_URL", peer},
                      {"CLUSTER", "member0=" + peer}});
  }
};

inline std::unique_ptr<Site> site_for(const std::string& heading) {
  if (heading == "SQLite") return std::make_unique<SqliteSite>();
  if (heading == "PostgreSQL") return std::make_unique<PostgresSite>();
  if (heading == "etcd") return std::make_unique<EtcdSite>();
  if (heading == "ZooKeeper") return std::make_unique<FirewalledSite<ZooKeeperServer>>();
  return std::make_unique<MariaDbSite>();
}

/// The page's blocks for the store under this heading, by the comment that each starts with.
inline std::map<std::string, std::string> runbook_steps(const std::string& store_heading) {
  std::map<std::string, std::string> steps;
  for (const char* heading : {store_heading.c_str(), "Recovering", "Checking the result"}) {
    for (const std::string& block : blocks_of("restoring.md", heading)) {
      steps[block.substr(2, block.find('\n') - 2)] = block;
    }
  }
  return steps;
}

}  // namespace firn::test
