"""A simulated exchange, and bidders that behave as stock RTB4FREE bidders do, faults and all."""
