"""Terms, the Prolog engine, biases, and the evaluation of tests."""
