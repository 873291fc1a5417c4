"""Solvers, one to a module. `contract` says what each must do; `planted.specs.catalog` lists them."""
