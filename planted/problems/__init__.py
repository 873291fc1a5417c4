"""The register of problems. To add one, write its folder and list it here."""

from planted.problems import bisection, clique, ising, maxcut, qubo, xor

PROBLEMS = {
    problem.name: problem
    for problem in (
        xor.PROBLEM,
        maxcut.PROBLEM,
        clique.PROBLEM,
        bisection.PROBLEM,
        ising.PROBLEM,
        qubo.PROBLEM,
    )
}
