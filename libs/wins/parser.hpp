#pragma once

#include <memory>
#include <string_view>

namespace crosstalk::wins {

// The members of a win record that counting needs, as text. An absent one is empty.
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
  Parser();
  ~Parser();

  // Null unless the record is one JSON object. The result is valid until the next call.
  const Win* parse(std::string_view record);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace crosstalk::wins
