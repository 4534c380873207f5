#pragma once

#include <memory>
#include <string_view>

#include "wins/batch.hpp"

namespace crosstalk::wins {

// The members of a win record that counting needs, as text. An absent one is empty. Any other
// event is read as a win without prices or an ad type, and an impression's campaign is its ad
// group.
struct Win {
  std::string_view request;
  std::string_view campaign;
  std::string_view creative;
  std::string_view exchange;
  std::string_view ad_type;
  std::string_view price;  // The clearing price, as a CPM.
  std::string_view cost;   // The price that was bid, as a CPM.
  std::string_view timestamp;
};

class Parser {
 public:
  explicit Parser(Event event = Event::win);
  ~Parser();

  // Null unless the record is one JSON object. The result is valid until the next call.
  const Win* parse(std::string_view record);

 private:
  struct State;
  Event event_;
  std::unique_ptr<State> state_;
};

}  // namespace crosstalk::wins
