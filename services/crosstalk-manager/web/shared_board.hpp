#pragma once

#include <list>

#include "console/board.hpp"
#include "viewers.hpp"

namespace crosstalk::manager {

// How many rows are dealt with in one turn of the loop, so that no pause waits for the console.
inline constexpr std::size_t rows_per_turn = 250;

// A board, and the sending of it.
class SharedBoard : public console::Board {
 public:
  SharedBoard(Loop& loop, Viewers& viewers, std::string name)
      : viewers_{viewers}, name_{std::move(name)}, timer_{loop} {}

  // Sends the changes so far to all.
  void publish();
  // Sends it every row, as fast as it takes them, and then {"complete": NAME}.
  void introduce(const Viewers::Socket& socket);
  // Until this is called, the board may lack rows, and introductions wait.
  void set_filled();

 private:
  struct Newcomer {
    Viewers::Socket socket;
    Ids ids;  // Null until it is sent its first rows.
    std::size_t sent_count = 0;
  };

  void introduce_some();

  Viewers& viewers_;
  const std::string name_;
  bool is_filled_ = false;
  std::list<Newcomer> newcomers_;
  Timer timer_;
};

}  // namespace crosstalk::manager
