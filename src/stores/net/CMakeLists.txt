# What the network stores share. It needs no client library, so it is part of the core.
firn_add_core_part(network SOURCES hosts.cpp network_config.cpp one_cluster.cpp waiting.cpp)
