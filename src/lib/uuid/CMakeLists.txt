find_package(OpenSSL 3 REQUIRED GLOBAL COMPONENTS Crypto)

firn_add_core_part(uuid SOURCES generate.cpp random_bits.cpp uuid.cpp uuid_text.cpp
  LINK OpenSSL::Crypto)
