"""What users ask for and get back, as validated values. Nothing here loads the compiler."""
