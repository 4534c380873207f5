crosstalk_program(impressions-consumer crosstalk::api crosstalk::budget_link crosstalk::kafka crosstalk::uploads nlohmann_json::nlohmann_json)
crosstalk_reads_kafka_fast(impressions-consumer)
