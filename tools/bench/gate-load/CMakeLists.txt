crosstalk_program(gate-load fmt::fmt)
