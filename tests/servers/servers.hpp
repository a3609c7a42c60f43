// Every server fixture. Link firn_test_servers.
#pragma once

#include "servers/ensemble.hpp"
#include "servers/etcd.hpp"
#include "servers/proxy.hpp"
#include "servers/replicated.hpp"
#include "servers/sql_servers.hpp"
#include "servers/zookeeper.hpp"
