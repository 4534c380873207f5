crosstalk_test(directory crosstalk::directory PkgConfig::sqlite)
