#pragma once

#include <array>

#include "http_client/curl.hpp"
#include "http_client/fetcher.hpp"

namespace crosstalk::http_client {

// A libcurl handle of the Fetcher, which serves one fetch after another.
class Download {
 public:
  // `bytes_held` is the sum of the bodies of all downloads. Both arguments outlive this.
  Download(const FetcherSettings& settings, std::size_t& bytes_held);

  CURL* handle() const { return handle_.get(); }

  // Unless `has_room`, a large body is given up when all together hold too much.
  void prepare(Fetch fetch, bool has_room);
  bool was_crowded_out() const { return stop_ == Stop::crowded_out; }
  bool has_room() const { return has_room_; }
  Reply finish(CURLcode code);
  Fetch take_fetch() { return std::move(fetch_); }

 private:
  enum class Stop { none, unwanted, oversized, crowded_out };

  template <typename Value>
  void set(CURLoption option, Value value);
  bool take_header(std::string_view line);
  Stop take_body(std::string_view bytes);
  curl_socket_t open_socket(const curl_sockaddr& peer);
  Failure failure_of(CURLcode code) const;

  const FetcherSettings& settings_;
  std::size_t& bytes_held_;
  Owned<curl_slist> routes_{nullptr, curl_slist_free_all};
  Owned<curl_slist> headers_{nullptr, curl_slist_free_all};
  std::array<char, CURL_ERROR_SIZE> error_{};
  Owned<CURL> handle_{curl_easy_init(), curl_easy_cleanup};

  Fetch fetch_;
  Reply reply_;
  bool has_room_ = false;
  Stop stop_ = Stop::none;
  std::size_t header_size_ = 0;
  std::size_t body_size_ = 0;
  bool has_socket_ = false;
  std::string refused_address_;
};

}  // namespace crosstalk::http_client
