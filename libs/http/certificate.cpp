#include "http/certificate.hpp"

#include <openssl/err.h>
#include <openssl/ssl.h>

#include <stdexcept>
#include <system_error>

namespace crosstalk::http {
namespace {

constexpr Duration look_period = 1s;

void check(int outcome, const std::string& file, std::string_view expected) {
  if (outcome == 1) return;
  const auto error = ERR_peek_error();
  ERR_clear_error();
  if (ERR_SYSTEM_ERROR(error)) {
    throw std::system_error{ERR_GET_REASON(error), std::generic_category(), "Cannot read " + file};
  }
  const char* reason = ERR_reason_error_string(error);
  throw std::runtime_error{
      fmt::format("{} is not {} ({})", file, expected, reason == nullptr ? "unreadable" : reason)};
}

}  // namespace

Certificate::Certificate(std::string chain_file, std::string key_file)
    : chain_file_{std::move(chain_file)}, key_file_{std::move(key_file)} {
  load();
}

ssl_ctx_st& Certificate::current(SteadyTime now) {
  if (now < next_look_) return *context_;
  next_look_ = now + look_period;
  try {
    if (read_stamps() != stamps_) {
      load();
      log::info("Read the renewed TLS certificate {}", chain_file_);
    }
    renewal_.recovered();
  } catch (const std::runtime_error& failure) {
    renewal_.failed(failure.what());
  }
  return *context_;
}

Certificate::Stamps Certificate::read_stamps() const {
  std::error_code named_by_load;
  return {std::filesystem::last_write_time(chain_file_, named_by_load),
          std::filesystem::last_write_time(key_file_, named_by_load)};
}

void Certificate::load() {
  const Stamps stamps = read_stamps();  // First, so that a change during the reading is noticed.
  const std::shared_ptr<SSL_CTX> fresh{SSL_CTX_new(TLS_server_method()), SSL_CTX_free};
  if (!fresh) throw std::runtime_error{"OpenSSL cannot start"};
  SSL_CTX* context = fresh.get();
  SSL_CTX_set_min_proto_version(context, TLS1_2_VERSION);
  SSL_CTX_set_options(context, SSL_OP_NO_RENEGOTIATION);
  SSL_CTX_set_session_cache_mode(context, SSL_SESS_CACHE_OFF);  // Tickets need no memory here.
  // OpenSSL would ask for a pass phrase at the terminal.
  SSL_CTX_set_default_passwd_cb(context, [](char*, int, int, void*) { return -1; });

  check(SSL_CTX_use_certificate_chain_file(context, chain_file_.c_str()), chain_file_,
        "a usable certificate in PEM");
  const std::string its_key = fmt::format("the key of {}, in PEM and unencrypted", chain_file_);
  check(SSL_CTX_use_PrivateKey_file(context, key_file_.c_str(), SSL_FILETYPE_PEM), key_file_,
        its_key);
  check(SSL_CTX_check_private_key(context), key_file_, its_key);
  context_ = fresh;  // Each open connection holds a reference of its own to the old one.
  stamps_ = stamps;
}

}  // namespace crosstalk::http
