crosstalk_program(inventory crosstalk::ad_groups crosstalk::allocator crosstalk::api crosstalk::budget_link
  crosstalk::crawler crosstalk::daemon crosstalk::directory crosstalk::kafka)
