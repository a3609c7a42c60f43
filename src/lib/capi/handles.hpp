#pragma once

#include <firn/generator.hpp>
#include <firn/layout.hpp>
#include <firn/options.hpp>
#include <firn/sequence.hpp>

struct firn_options {
  firn::Options options;
  /// What was set by name, which beats the environment.
  firn::SettingValues given;
};

struct firn_layout {
  firn::Layout layout;
};

struct firn_generator {
  firn::Generator generator;
  firn_layout layout;
};

struct firn_sequence {
  firn::Sequence sequence;
};
