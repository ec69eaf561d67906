// Lights the cells that made a result, and writes out its arithmetic.
