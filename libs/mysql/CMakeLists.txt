crosstalk_library(mysql PUBLIC crosstalk::daemon crosstalk::queries PRIVATE ${MYSQL_CONNECTOR})
