def solve(system, options, run):
    for variable in range(system.n):
        if run.expired() or run.is_over():
            break
        flipped = run.best.copy()
        flipped[variable] *= -1
        run.offer(flipped)
    return run.answer()
