crosstalk_library(daemon_client PUBLIC crosstalk::daemon crosstalk::http_client)
