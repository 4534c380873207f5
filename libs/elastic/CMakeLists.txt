crosstalk_library(elastic
  PUBLIC crosstalk::budget crosstalk::http_client
  PRIVATE crosstalk::api crosstalk::daemon crosstalk::queries)
