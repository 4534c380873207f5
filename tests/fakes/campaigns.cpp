#include "fakes/campaigns.hpp"

namespace crosstalk::fleet {

Money cpm(const char* text) { return Money::parse_cpm(text).value(); }

campaign::Creative banner(const std::string& id, const char* price) {
  return {.id = id,
          .price = cpm(price),
          .highest_price = cpm(price),
          .json_members = R"("impid":")" + id + '"'};
}

campaign::Creative video(const std::string& id, const char* price) {
  campaign::Creative creative = banner(id, price);
  creative.kind = CreativeKind::video;
  return creative;
}

campaign::Creative with_deals(campaign::Creative creative) {
  creative.has_deals = true;
  creative.json_members += R"(,"deals":[{"id":"d","price":9.0}])";
  return creative;
}

campaign::Campaign runnable(const std::string& id, std::vector<campaign::Creative> creatives) {
  return {.id = id,
          .name = "first",
          .runnable = true,
          .has_target = true,
          .creatives = std::move(creatives)};
}

std::shared_ptr<const campaign::Campaign> compiled(campaign::Campaign campaign) {
  campaign.json_members = R"("adId":")" + campaign.id + R"(","name":")" + campaign.name + '"';
  return std::make_shared<const campaign::Campaign>(std::move(campaign));
}

}  // namespace crosstalk::fleet
