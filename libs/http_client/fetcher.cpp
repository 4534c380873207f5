#include "http_client/fetcher.hpp"

#include <sys/epoll.h>
#include <unistd.h>

#include <deque>
#include <optional>
#include <span>
#include <system_error>
#include <unordered_map>

#include "http_client/download.hpp"

namespace crosstalk::http_client {

class Fetcher::State {
 public:
  State(Loop& loop, FetcherSettings settings) : settings_{std::move(settings)}, timer_{loop} {
    if (poller_ < 0) throw std::system_error{errno, std::generic_category(), "epoll_create1"};
    curl_multi_setopt(multi_, CURLMOPT_SOCKETFUNCTION, &on_socket);
    curl_multi_setopt(multi_, CURLMOPT_SOCKETDATA, this);
    curl_multi_setopt(multi_, CURLMOPT_TIMERFUNCTION, &on_deadline);
    curl_multi_setopt(multi_, CURLMOPT_TIMERDATA, this);
    watch_.emplace(loop, poller_, [this] { serve_sockets(); });
  }

  ~State() {
    for (const auto& [handle, job] : running_) curl_multi_remove_handle(multi_, handle);
    curl_multi_cleanup(multi_);
    watch_.reset();
    close(poller_);
  }

  void start(Fetch fetch, Done done, bool has_room) {
    if (spare_.empty()) spare_.push_back(std::make_unique<Download>(settings_, bytes_held_));
    Job job{std::move(spare_.back()), std::move(done)};
    spare_.pop_back();
    job.download->prepare(std::move(fetch), has_room);
    CURL* handle = job.download->handle();
    running_.emplace(handle, std::move(job));
    curl_multi_add_handle(multi_, handle);
  }

 private:
  // Large bodies that found no room are fetched again, this many at a time.
  static constexpr int with_room_max = 4;

  struct Job {
    std::unique_ptr<Download> download;
    Done done;
  };

  static int on_socket(CURL*, curl_socket_t socket, int wanted, void* self, void* is_known) {
    auto& state = *static_cast<State*>(self);
    epoll_event event{.data = {.fd = socket}};
    if ((wanted & CURL_POLL_IN) != 0) event.events |= EPOLLIN;
    if ((wanted & CURL_POLL_OUT) != 0) event.events |= EPOLLOUT;
    if (wanted == CURL_POLL_REMOVE) {
      epoll_ctl(state.poller_, EPOLL_CTL_DEL, socket, nullptr);
    } else if (is_known == nullptr ||
               epoll_ctl(state.poller_, EPOLL_CTL_MOD, socket, &event) != 0) {
      epoll_ctl(state.poller_, EPOLL_CTL_ADD, socket, &event);
      curl_multi_assign(state.multi_, socket, self);
    }
    return 0;
  }

  // libcurl moves its deadline with almost every event. Waking early does no harm, so the timer
  // is set only to bring it forward.
  static int on_deadline(CURLM*, long delay_ms, void* self) {
    static_cast<State*>(self)->wake_within(delay_ms);
    return 0;
  }

  void wake_within(long delay_ms) {
    if (delay_ms < 0) return;
    const SteadyTime at = read_clocks().steady + Duration{delay_ms};
    if (at >= wakes_at_) return;
    wakes_at_ = at;
    timer_.after(Duration{delay_ms}, [this] {
      wakes_at_ = SteadyTime::max();
      act(CURL_SOCKET_TIMEOUT, 0);
      long next_ms = -1;
      curl_multi_timeout(multi_, &next_ms);
      wake_within(next_ms);
    });
  }

  void serve_sockets() {
    std::array<epoll_event, 256> events{};
    const int count = epoll_wait(poller_, events.data(), events.size(), 0);
    for (const epoll_event& event : std::span{events}.first(std::max(count, 0))) {
      act(event.data.fd, ((event.events & (EPOLLIN | EPOLLHUP)) != 0 ? CURL_CSELECT_IN : 0) |
                             ((event.events & EPOLLOUT) != 0 ? CURL_CSELECT_OUT : 0));
    }
  }

  void act(curl_socket_t socket, int events) {
    int count = 0;
    curl_multi_socket_action(multi_, socket, events, &count);
    while (const CURLMsg* message = curl_multi_info_read(multi_, &count)) {
      finish(message->easy_handle, message->data.result);
    }
  }

  void finish(CURL* handle, CURLcode code) {
    Job job = std::move(running_.extract(handle).mapped());
    Reply reply = job.download->finish(code);
    curl_multi_remove_handle(multi_, handle);
    const bool crowded_out = job.download->was_crowded_out();
    Fetch fetch = job.download->take_fetch();
    with_room_ -= job.download->has_room() ? 1 : 0;
    spare_.push_back(std::move(job.download));
    if (crowded_out) {
      crowded_out_.emplace_back(std::move(fetch), std::move(job.done));
    } else {
      job.done(reply);
    }
    for (; with_room_ < with_room_max && !crowded_out_.empty(); crowded_out_.pop_front()) {
      ++with_room_;
      start(std::move(crowded_out_.front().first), std::move(crowded_out_.front().second), true);
    }
    if (running_.empty()) spare_.clear();
  }

  FetcherSettings settings_;
  int poller_ = epoll_create1(EPOLL_CLOEXEC);
  CURLM* multi_ = curl_multi_init();
  std::size_t bytes_held_ = 0;
  std::unordered_map<CURL*, Job> running_;
  std::vector<std::unique_ptr<Download>> spare_;
  std::deque<std::pair<Fetch, Done>> crowded_out_;
  int with_room_ = 0;
  SteadyTime wakes_at_ = SteadyTime::max();
  Timer timer_;
  std::optional<Watch> watch_;
};

Fetcher::Fetcher(Loop& loop, FetcherSettings settings)
    : state_{std::make_unique<State>(loop, std::move(settings))} {}

Fetcher::~Fetcher() = default;

void Fetcher::start(Fetch fetch, Done done) {
  state_->start(std::move(fetch), std::move(done), false);
}

}  // namespace crosstalk::http_client
