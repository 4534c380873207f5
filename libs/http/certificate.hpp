#pragma once

#include <array>
#include <filesystem>
#include <memory>
#include <string>

#include "core/time.hpp"
#include "log/log.hpp"

struct ssl_ctx_st;

namespace crosstalk::http {

// A server's certificate chain and key, from PEM files that may be renewed while it runs.
class Certificate {
 public:
  // Throws with the file and the cause.
  Certificate(std::string chain_file, std::string key_file);

  // For a new connection. Files that cannot be used leave the last good ones in force.
  ssl_ctx_st& current(SteadyTime now);

 private:
  using Stamps = std::array<std::filesystem::file_time_type, 2>;

  Stamps read_stamps() const;
  void load();

  std::string chain_file_;
  std::string key_file_;
  std::shared_ptr<ssl_ctx_st> context_;
  Stamps stamps_;
  SteadyTime next_look_;
  log::Outage renewal_{"Renewing the TLS certificate"};
};

}  // namespace crosstalk::http
