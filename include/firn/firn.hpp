// All of firn's C++ API.
//
//   firn::Options options;
//   options.store = "sqlite:/var/lib/app/firn.db";
//   auto generator = firn::Generator::open(options);
//   if (!generator) return report(generator.error().message());
//   firn::Result<firn::Id> id = generator->next();
//
// The library prints nothing and reports failures as values.
#pragma once

#include <firn/backfill.hpp>
#include <firn/convert.hpp>
#include <firn/error.hpp>
#include <firn/event.hpp>
#include <firn/generator.hpp>
#include <firn/id.hpp>
#include <firn/layout.hpp>
#include <firn/namespace.hpp>
#include <firn/options.hpp>
#include <firn/public_id.hpp>
#include <firn/result.hpp>
#include <firn/sequence.hpp>
#include <firn/store.hpp>
#include <firn/stores.hpp>
#include <firn/time.hpp>
#include <firn/uuid.hpp>
#include <firn/uuid_text.hpp>
#include <firn/version.hpp>
