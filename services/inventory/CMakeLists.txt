crosstalk_program(inventory crosstalk::ad_groups crosstalk::api crosstalk::budget_link
  crosstalk::crawler crosstalk::daemon crosstalk::directory crosstalk::kafka)
crosstalk_reads_kafka_fast(inventory)
