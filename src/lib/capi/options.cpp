#include "lib/capi/errors.hpp"
#include "lib/capi/handles.hpp"

namespace firn::capi {
extern "C" {

FIRN_API int firn_options_new(firn_options** options) {
  if (options == nullptr) return null_argument();
  *options = nullptr;
  return guarded([&] {
    *options = new firn_options;
    return FIRN_OK;
  });
}

FIRN_API int firn_options_set(firn_options* options, const char* name, const char* value) {
  if (options == nullptr || name == nullptr || value == nullptr) return null_argument();
  return guarded([&] {
    const auto set = options->options.set(name, value);
    if (set) options->given.emplace_back(name, value);
    return code_of(set);
  });
}

FIRN_API int firn_options_from_environment(firn_options* options, const char* config_file) {
  if (options == nullptr) return null_argument();
  return guarded([&] {
    auto read =
        Options::from_environment(options->given, config_file != nullptr ? config_file : "");
    if (read) {
      read->on_event = options->options.on_event;
      options->options = std::move(*read);
    }
    return code_of(read);
  });
}

FIRN_API int firn_options_on_event(firn_options* options, firn_event_handler handler,
                                   void* context) {
  if (options == nullptr) return null_argument();
  options->options.on_event = nullptr;
  if (handler == nullptr) return FIRN_OK;
  return guarded([&] {
    options->options.on_event = [handler, context](const Event& event) {
      const firn_event plain = {.severity = static_cast<int>(event.severity),
                                .message = event.message.c_str(),
                                .alarm = event.alarm ? to_string(*event.alarm).data() : nullptr,
                                .raised = event.raised ? 1 : 0};
      handler(&plain, context);
    };
    return FIRN_OK;
  });
}

FIRN_API void firn_options_free(firn_options* options) { delete options; }

}  // extern "C"
}  // namespace firn::capi
