"""Solvers, one to a module. `contract` says what each must do; `specs.catalog` lists them."""
