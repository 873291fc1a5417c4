"""The largest clique, with a proof: branch and bound, as `search.branch_and_bound` describes."""

from planted.core.run import Answer, Run
from planted.data.graph import Graph
from planted.methods.turns import take_turns
from planted.problems.clique.options import CliqueOptions
from planted.problems.clique.search.branch_and_bound import BranchAndBound


def solve(graph: Graph, options: CliqueOptions, run: Run) -> Answer:
    proof = BranchAndBound(graph, run)
    take_turns(run, lambda _: [(1, proof.search())], run.is_over)
    return run.answer()
