// MySQL's client library looks for its ways of logging in only where its package installs them. One
// that has been loaded stays registered for the whole process, so the jar's are loaded up front.
#include <mysql.h>

#include <memory>
#include <string>

#include "values.hpp"

namespace firn::jni {

// From client_plugin.h, which cannot be included: Debian lacks a header that it needs.
constexpr int authentication_plugin = 2;

FIRN_JNI(void, loadMysqlPlugin)(JNIEnv* env, jclass jni, jbyteArray directory, jbyteArray name) {
  value_or_throw<void>(env, jni, [&] {
    const std::unique_ptr<MYSQL, decltype(&mysql_close)> client(mysql_init(nullptr), mysql_close);
    if (!client) throw std::bad_alloc();
    mysql_options(client.get(), MYSQL_PLUGIN_DIR, text_of(env, directory).c_str());
    // It fails if another class loader came first. Any other failure shows when a login needs it.
    mysql_load_plugin(client.get(), text_of(env, name).c_str(), authentication_plugin, 0);
    return Result<void>();
  });
}

}  // namespace firn::jni
