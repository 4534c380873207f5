crosstalk_test(kafka crosstalk::kafka PkgConfig::rdkafka)
