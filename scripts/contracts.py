"""An import-linter contract that lists who may reach a module, so that a new module is covered without being listed."""

from grimp import ImportGraph
from importlinter import Contract, ContractCheck, fields, output


class Reach(Contract):
    """Only `allowed` modules, and those inside them, may import a `protected` one, directly or through any others.

    The built-in `protected` contract sees only direct imports, and `forbidden` must name every module that it covers.
    """

    protected = fields.SetField(subfield=fields.StringField())
    allowed = fields.SetField(subfield=fields.StringField())

    def check(self, graph: ImportGraph, verbose: bool) -> ContractCheck:
        protected: set[str] = self.protected  # type: ignore[assignment]
        allowed: set[str] = self.allowed  # type: ignore[assignment]
        inside = tuple(f"{name}." for name in allowed | protected)
        chains = {
            module: graph.find_shortest_chain(module, target)
            for target in sorted(protected)
            for module in graph.find_downstream_modules(target)
            if not f"{module}.".startswith(inside)
        }
        return ContractCheck(kept=not chains, metadata={"chains": chains})

    def render_broken_contract(self, check: ContractCheck) -> None:
        for _, chain in sorted(check.metadata["chains"].items()):
            output.print_error(" -> ".join(chain), bold=False)
        output.print_error("Break each chain. If no model drives its first module, add that to `allowed` instead.")
