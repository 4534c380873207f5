crosstalk_add_folders(tools/bench)
