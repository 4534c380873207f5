#pragma once

#include <functional>
#include <memory>
#include <span>
#include <stdexcept>
#include <string>

#include "crawl/domain_list.hpp"
#include "crawl/properties.hpp"
#include "crawl/rows.hpp"

namespace crosstalk::crawler {

// A place to read domains from, or to write one crawl's records to. It is used on one thread, may
// block, and throws with the cause when it fails.
class Store {
 public:
  virtual ~Store() = default;

  virtual crawl::DomainList read() = 0;

  // All of them or none. Throws Refused if the fault lies in the records.
  virtual void write(std::span<const crawl::Rows> domains) = 0;
  virtual void finish() {}

  // Whether each write() is added for good to those of earlier crawls. Such a store is given only
  // what is new, and is resumed after a crash. Any other is given everything, from the start.
  virtual bool accumulates() const { return false; }
  // For a store that accumulates: whether a write() whose end nobody saw has happened. `rows` would
  // be part of it, and comes without its records.
  virtual bool holds(const crawl::Rows& /*rows*/) { return false; }
};

class Refused : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

// One name in datastores.read or datastores.write.
struct StoreSpec {
  std::string name;
  bool is_written = false;
  crawl::Properties properties;

  // Empty if it is not set.
  std::string get(const std::string& key) const;
  // Throws std::invalid_argument if it is not set.
  std::string require(const std::string& key) const;
  std::string jdbc_key(const std::string& last) const { return "jdbc." + name + "." + last; }

  // Opens nothing yet. Throws std::invalid_argument for a mistake in the settings.
  std::unique_ptr<Store> make() const;
};

// A store's file announces it with one of these at namespace scope. `kind` is its name in the
// settings, or the start of its URL, such as "jdbc:postgresql".
struct StoreKind {
  using Make = std::function<std::unique_ptr<Store>(const StoreSpec&)>;
  StoreKind(const std::string& kind, Make make);

  template <typename Type>
  static StoreKind of(const std::string& kind) {
    return {kind, [](const StoreSpec& spec) { return std::make_unique<Type>(spec); }};
  }
};

}  // namespace crosstalk::crawler
