"""What is generated from the solutions: stubs, cases, symptoms and the handout."""
