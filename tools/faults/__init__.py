"""tools/chaos: real faults in the real stack, and whether its promises held."""
