crosstalk_program(spend-aggregator crosstalk::api crosstalk::budget_link crosstalk::kafka crosstalk::uploads crosstalk::windows)
crosstalk_reads_kafka_fast(spend-aggregator)
